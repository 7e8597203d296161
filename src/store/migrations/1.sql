-- Columns mirror include/superagent/store/records.hpp. Times are Unix milliseconds, enums are
-- names, lists are JSON, and an id of 0 means none. Long columns come last, where SQLite can skip
-- them. Ids that a model, a person or a late outcome may still hold are never reused.

CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE repositories (
  name TEXT PRIMARY KEY, forge TEXT, is_public INT, listed INT) WITHOUT ROWID;
CREATE TABLE problems (part TEXT PRIMARY KEY, text TEXT, since INT) WITHOUT ROWID;

CREATE TABLE threads (
  id INTEGER PRIMARY KEY, source TEXT, key TEXT, audience TEXT, repository TEXT, title TEXT,
  url TEXT, UNIQUE (key, source));
CREATE INDEX threads_by_url ON threads (url COLLATE NOCASE);

CREATE TABLE triggers (
  id INTEGER PRIMARY KEY, thread INT, source TEXT, key TEXT, kind TEXT, sender TEXT, role TEXT,
  addressee TEXT, words TEXT, item TEXT, version TEXT, url TEXT, at INT, verdict TEXT,
  "commit" TEXT, given TEXT, received_at INT, standing TEXT, fate TEXT, reason TEXT, ticket INT,
  reacted INT, returned TEXT, decision TEXT, name TEXT, mandate TEXT, comments TEXT, text TEXT,
  UNIQUE (key, source));
CREATE INDEX triggers_by_thread ON triggers (thread);
CREATE INDEX undecided_triggers ON triggers (thread) WHERE fate IN ('pending', 'offered');
CREATE INDEX observed_triggers ON triggers (id) WHERE fate = 'observed';

CREATE TABLE briefs (id INTEGER PRIMARY KEY, brief TEXT);

CREATE TABLE posts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, thread INT, ticket INT, reply_to TEXT, item TEXT, at INT,
  text TEXT);
CREATE INDEX posts_by_thread ON posts (thread);

CREATE TABLE tickets (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, repository TEXT, audience TEXT, origin INT,
  thread INT, requester TEXT, session INT, state TEXT, reason TEXT, detail TEXT, priority TEXT,
  speculative INT, silent INT, launched INT, requests INT, usd REAL, mirror TEXT, branch TEXT,
  base_branch TEXT, "commit" TEXT, trusted_commit TEXT, author_name TEXT, author_email TEXT,
  subject TEXT, acknowledgement INT, progress TEXT, progress_shown_at INT, warned_of_tests INT,
  red_pushes INT, bot_rounds INT, tidied INT,
  created_at INT, updated_at INT, held TEXT, mandate TEXT);
CREATE INDEX tickets_by_state ON tickets (state, priority, updated_at);
CREATE INDEX tickets_by_name ON tickets (repository, name);
CREATE INDEX untidy_tickets ON tickets (tidied, updated_at)
  WHERE state IN ('done', 'stopped', 'failed');
CREATE INDEX speculative_tickets ON tickets (created_at) WHERE speculative;

CREATE TABLE subscriptions (
  ticket INT, thread INT, active INT, PRIMARY KEY (thread, ticket)) WITHOUT ROWID;
CREATE INDEX subscriptions_by_ticket ON subscriptions (ticket);

CREATE TABLE pulls (
  id INTEGER PRIMARY KEY, ticket INT, repository TEXT, number INT, branch TEXT, thread INT,
  url TEXT, open INT, merged INT, announced INT, awaits_green INT, evidence TEXT, head TEXT,
  superseded TEXT, green TEXT, red TEXT, approved TEXT, rerun TEXT, active_at INT);
CREATE INDEX pulls_by_ticket ON pulls (ticket);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, ticket INT, running INT, timeout INT, exit_code INT,
  ending TEXT, output_bytes INT, started_at INT, ended_at INT, refused_hosts TEXT,
  command TEXT, output TEXT);
CREATE INDEX jobs_by_ticket ON jobs (ticket, running);
CREATE INDEX running_jobs ON jobs (id) WHERE running;

CREATE TABLE reports (
  id INTEGER PRIMARY KEY AUTOINCREMENT, ticket INT, thread INT, status TEXT, relayed INT, at INT,
  links TEXT, text TEXT);
CREATE INDEX reports_by_ticket ON reports (ticket);
CREATE INDEX unrelayed_reports ON reports (thread) WHERE NOT relayed;

CREATE TABLE sessions (
  id INTEGER PRIMARY KEY AUTOINCREMENT, role TEXT, audience TEXT, ticket INT, state TEXT, step INT,
  next_call INT, call_pending INT, serial INT, awaited_job INT, step_bytes INT, step_was_valid INT,
  step_looked_up INT, strikes INT, lookups INT, reminded INT, repeats INT, recent_calls TEXT,
  first_message INT, tokens INT,
  bytes INT, "window" INT, overflows INT, summary TEXT);
CREATE UNIQUE INDEX routers ON sessions (audience) WHERE role = 'router';

CREATE TABLE messages (
  id INTEGER PRIMARY KEY, session INT, at INT, speaker TEXT, call_id TEXT, calls TEXT, text TEXT,
  reasoning TEXT, images TEXT);
CREATE INDEX messages_by_session ON messages (session);
CREATE INDEX messages_by_call ON messages (session, call_id) WHERE call_id != '';

CREATE TABLE inputs (
  id INTEGER PRIMARY KEY, session INT, kind TEXT, state TEXT, wakes INT, "trigger" INT, report INT,
  overheard INT, offers INT, excused INT, line TEXT, images TEXT);
CREATE INDEX inputs_by_session ON inputs (session, state, overheard);
CREATE INDEX quiet_notices ON inputs (session) WHERE kind = 'notice' AND NOT wakes;
CREATE INDEX inputs_by_trigger ON inputs ("trigger") WHERE "trigger" > 0;
CREATE INDEX inputs_by_report ON inputs (report) WHERE report > 0;

CREATE TABLE memories (
  id INTEGER PRIMARY KEY AUTOINCREMENT, scope TEXT, audience TEXT, cause INT, at INT, text TEXT);
CREATE INDEX memories_by_scope ON memories (scope);

CREATE TABLE schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, thread INT, sender TEXT, cause INT, cron TEXT,
  time_zone TEXT, next_at INT, text TEXT);

-- A finished effect is deleted.
CREATE TABLE effects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, lane TEXT, kind TEXT, state TEXT, ticket INT,
  not_before INT, attempts INT, faults INT, doubtful INT, error TEXT, effect TEXT);
CREATE INDEX effects_by_state ON effects (state, not_before);
CREATE INDEX effects_by_lane ON effects (lane);
CREATE INDEX effects_by_ticket ON effects (ticket) WHERE ticket > 0;

-- Ticket 0 is the Routers.
CREATE TABLE spend (
  day TEXT, ticket INT, repository TEXT, requester TEXT, requests INT, input_tokens INT,
  cached_tokens INT, output_tokens INT, usd REAL, PRIMARY KEY (day, ticket)) WITHOUT ROWID;
CREATE INDEX spend_by_ticket ON spend (ticket);

-- The rowid holds the object's kind and number; see search.cpp.
CREATE VIRTUAL TABLE search USING fts5 (
  body, content = '', columnsize = 0, tokenize = 'porter unicode61');
