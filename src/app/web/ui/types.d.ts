// What the operations take and give; see docs/api.md.

type Child =
  import('./lib/preact/preact.js').VNode | string | number | boolean | null | undefined | Child[];
type Tone = 'plain' | 'good' | 'busy' | 'review' | 'warn' | 'bad';
type Group = 'needs_person' | 'working' | 'queued' | 'review' | 'ended';

interface Spend {
  requests: number;
  input_tokens: number;
  cached_tokens: number;
  output_tokens: number;
  usd: number;
  model_ms: number;
  estimated: number;
  weighted_tokens: number;
}
interface Span {
  text: string;
  bold?: boolean;
  italic?: boolean;
  struck?: boolean;
  code?: boolean;
  link?: string;
}
interface Line {
  indent: string;
  quoted: boolean;
  block: boolean;
  spans: Span[];
}
interface TicketRow {
  id: string;
  name: string;
  state: string;
  reason?: string;
  silent?: boolean;
  detail?: string;
  formatted?: Line[];
  held_by?: Problem[];
  repository: string;
  requester: string;
  updated_at: string;
  pulls: string[];
}
interface Pull {
  url: string;
  state: string;
  number?: number;
  head?: string;
  checks?: string;
  approved?: boolean;
  evidence?: string;
}
interface Ticket extends TicketRow {
  reviewer_spend?: Spend;
  mandate: string;
  session: string;
  created_at: string;
  spend: Spend;
  pull_requests: Pull[];
  threads: { id: string; key: string; title: string; url: string }[];
  branch?: string;
  machine?: string;
  agent?: string;
  published?: string;
  kept_work?: string;
}
interface Job {
  id: string;
  ticket: string;
  command: string;
  started_at: string;
  running?: boolean;
  exit_code?: number | null;
  ms?: number;
  ending?: string;
  machine?: string;
  subagent?: string;
}
interface Trigger {
  repository?: string;
  id: string;
  at: string;
  source: string;
  kind: string;
  thread: string;
  url: string;
  sender: string;
  role: string;
  text: string;
  standing: string;
  fate: string;
  reason: string;
  ticket?: string;
  title?: string;
  closed?: boolean;
  held_by?: Problem[];
  verdict?: string;
  decision?: string;
  name?: string;
  mandate?: string;
  comments?: { path: string; line: number; text: string }[];
}
type Entry = { id: string; at: string } & (
  | ({ type: 'trigger' } & Trigger)
  | ({ type: 'job' } & Job)
  | { type: 'report'; status: string; text: string; formatted: Line[] }
  | { type: 'note'; sender: string; text: string }
  | { type: 'post'; thread: string; text: string; formatted: Line[]; sent: boolean }
);
interface Message {
  id: string;
  at: string;
  from: string;
  text: string;
  call_id?: string;
  images?: number;
  calls?: { id: string; name: string; arguments: string }[];
}
interface Transcript {
  session: string;
  role: string;
  state: string;
  audience: string;
  ticket?: TicketRow;
  parent?: string;
  error?: string;
  messages: Message[];
  more: boolean;
  unread: string[];
  subagents: Job[];
}
interface Output {
  text: string;
  offset: number;
  next_offset: number;
  total_bytes: number;
  whole: boolean;
  job: Job;
}
interface ChangedFile {
  path: string;
  old_path?: string;
  binary?: boolean;
  added: number;
  removed: number;
}
interface Problem {
  part: string;
  text: string;
  since?: string;
  held?: number;
  tickets?: string[];
  escalated?: boolean;
}
interface Stuck {
  id: string;
  kind: string;
  dead: boolean;
  attempts: number;
  error: string;
  ticket?: string;
  retry_at?: string;
  dismissible?: boolean;
  post?: { thread: string; text: string };
}
interface Status {
  ready: boolean;
  paused: boolean;
  problems: Problem[];
  stuck: Stuck[];
  triggers: { total: number; pending: number };
  effects: { pending: number; dead: number };
  jobs: { running: number };
  watchdog: { running: boolean; today: Spend; incidents: Problem[] };
}
interface Machine {
  name: string;
  kind: string;
  slots: number;
  working: number;
  offline: boolean;
  error?: string;
  description?: string;
}
interface Waits {
  acknowledgement_ms: number | null;
  result_ms: number | null;
}
interface Day extends Waits {
  day: string;
  routers: Spend;
  workers: Spend;
  watchdog: Spend;
}
interface Spender {
  name: string;
  id?: string;
  spend: Spend;
}
type Ending = 'merged' | 'answered' | 'open' | 'closed' | 'stopped' | 'failed';
interface Tally {
  requests: number;
  endings: Record<Ending, number>;
  pull_requests: number;
  merged: number;
  merged_untouched: number;
  merged_unaudited: number;
  closed: number;
  reverted: number;
  mean_review_rounds: number | null;
  median_hours_to_merge: number | null;
  usd: number;
  usd_per_merge: number | null;
}
type NamedTally = Tally & { name: string };
interface Failure {
  ticket: string;
  name: string;
  repository: string;
  kind: string;
  text: string;
}
interface Memory {
  id: string;
  scope: string;
  audience: string;
  text: string;
  at: string;
  cause?: string;
}
interface Schedule {
  id: string;
  thread: string;
  text: string;
  sender: string;
  next_at: string;
  cron?: string;
  time_zone?: string;
  name?: string;
}
type ChatMessage = Partial<Trigger> & { id: string; at: string; text: string };
interface Conversation {
  thread: string;
  title: string;
  at: string;
}
interface Match {
  id: string;
  type: string;
  excerpt: string[];
  name?: string;
  at?: string;
}
interface Sketch {
  id: string;
  text?: string;
  sender?: string;
  name?: string;
  state?: string;
}
interface Shown {
  id: string;
  type: string;
  text: string;
  more?: string;
}
interface ShownTrigger extends Shown, Trigger {
  thread_key: string;
  address?: string;
  more_comments?: string;
  context?: { opening?: Sketch; comments?: Sketch[] };
  earlier?: Sketch[];
  tickets?: Sketch[];
}
interface ShownThread extends Shown {
  source: string;
  address: string;
  triggers?: Sketch[];
  tickets?: Sketch[];
}

interface Views {
  attention: { paused: boolean; needs_person: number; observed: number; problems: number };
  board: Record<Group, { count: number; tickets: TicketRow[] }>;
  browse: { tickets: TicketRow[]; more: boolean };
  budget: { daily_tokens: number; daily_usd?: number; monthly_usd?: number };
  changes: { version: string };
  chat: { messages: ChatMessage[]; more: boolean; deciding: boolean };
  conversations: { conversations: Conversation[]; more: boolean };
  diff: {
    count: number;
    added: number;
    removed: number;
    whole: boolean;
    more: boolean;
    files: ChangedFile[];
  };
  inbox: { triggers: Trigger[]; more: boolean };
  jobs: { jobs: Job[]; more: boolean };
  machines: Machine[];
  matches: { matches: Match[]; total: number; capped: boolean; more: boolean };
  memories: Memory[];
  outcomes: Tally & {
    repositories: NamedTally[];
    models: NamedTally[];
    weeks: NamedTally[];
    failures: Failure[];
  };
  output: Output;
  kept_diff: { text: string; whole: boolean };
  patch: { text: string; whole: boolean };
  problems: Problem[];
  routers: { session: string; audience: string; state: string; tokens: number; error?: string }[];
  schedules: Schedule[];
  show: Shown;
  sources: { name: string; failing: boolean; last_at?: string }[];
  spend: Waits & {
    days: Day[];
    repositories: Spender[];
    requesters: Spender[];
    tickets: Spender[];
  };
  status: Status;
  ticket: Ticket;
  timeline: { entries: Entry[]; more: boolean };
  transcript: Transcript;
}
type Action =
  | 'accept'
  | 'ask'
  | 'dismiss'
  | 'forget'
  | 'note'
  | 'pause'
  | 'remember'
  | 'resume'
  | 'retry'
  | 'stop';
type Answers = Views & Record<Action, { message?: string }>;
type Arguments = Record<string, string | number | undefined>;
