import { actionButton } from '../actions.js';
import { query } from '../data.js';
import { el, h, outLink, prose, slot } from '../dom.js';
import { compact, counted, duration, number, roughly, tokens, usd } from '../format.js';
import { badge, facts, heading, loaded, meta, panel, tabs, when } from '../parts/common.js';
import { composer, draftOf } from '../parts/composer.js';
import { diff } from '../parts/diff.js';
import { formatted } from '../parts/formatted.js';
import { jobsOf } from '../parts/output.js';
import { holdups } from '../parts/problems.js';
import { checksBadge, isOpen, ticketBadge } from '../parts/states.js';
import { timeline } from '../parts/timeline.js';
import { transcript } from '../parts/transcript.js';
import { href } from '../route.js';

/** @type {[string, string, (ticket: Ticket, params: Record<string, string>) => Child][]} */
const TABS = [
  ['timeline', 'Timeline', timeline],
  ['transcript', 'Transcript', (ticket) => transcript(ticket.id)],
  ['jobs', 'Jobs', jobsOf],
  ['diff', 'Diff', diff],
];

/** @param {Ticket} ticket */
function controls(ticket) {
  const { id, reason } = ticket;
  if (!isOpen(ticket)) {
    return (
      (ticket.state !== 'done' || ticket.kept_work) &&
      actionButton('Retry', 'retry', { id }, { look: 'primary' })
    );
  }
  return [
    reason === 'paused' || reason === 'budget'
      ? actionButton('Resume', 'resume', { ticket: id }, { look: 'primary' })
      : actionButton('Pause', 'pause', { ticket: id }),
    actionButton(
      'Stop',
      'stop',
      { ticket: id },
      {
        look: 'danger',
        confirm: [
          `Stop ${ticket.name}?`,
          'Its jobs end, and work that was not published is kept for a time.',
        ],
      },
    ),
  ];
}

/** @param {Ticket} ticket */
function noteField(ticket) {
  const id = `note-${ticket.id}`;
  return (
    (isOpen(ticket) || draftOf(id)) &&
    composer({
      id,
      label: 'Send a note to the worker',
      verb: 'Send',
      action: 'note',
      argsOf: (text) => ({ ticket: ticket.id, text }),
    })
  );
}

/** What holds it up, why it rests, and what its worker asks. @param {Ticket} ticket */
function standing(ticket) {
  const { detail, reason, state, formatted: question } = ticket;
  const repeatsQuestion = question && reason === 'blocked';
  const parts = [
    ...holdups(ticket),
    detail && !repeatsQuestion && el('.callout', { class: reason ?? state }, prose(detail)),
    question &&
      h('.callout.blocked.question', meta(h('strong', 'The worker asks')), formatted(question)),
  ];
  return parts.some(Boolean) && h('.callouts', parts);
}

/** @param {Pull} pull */
const pullView = (pull) =>
  h(
    '.pull',
    h(
      'div',
      outLink(pull.url, pull.number ? `#${pull.number}` : pull.url),
      ' ',
      badge(
        pull.state,
        pull.state === 'open' ? 'review' : pull.state === 'closed' ? 'plain' : 'good',
      ),
      ' ',
      checksBadge(pull),
      ' ',
      pull.approved && badge('approved', 'good'),
    ),
    pull.head && meta(['at ', h('code', pull.head.slice(0, 7))]),
    pull.evidence && prose(pull.evidence),
  );

/** @param {Ticket} ticket */
function sidebar(ticket) {
  const { spend } = ticket;
  return el(
    'aside',
    { key: 'aside' },
    panel('Mandate', prose(ticket.mandate)),
    panel(
      'Pull requests',
      ticket.pull_requests.length ? ticket.pull_requests.map(pullView) : h('p.faint', 'None.'),
    ),
    panel(
      'Cost',
      facts([
        ['Price', spend.usd > 0 && roughly(spend.estimated, usd(spend.usd))],
        ['Requests', number(spend.requests)],
        ['Estimated', spend.estimated > 0 && counted(spend.estimated, 'request')],
        ['Tokens', roughly(spend.estimated, compact(tokens(spend)))],
        [
          'Cached',
          spend.input_tokens > 0 &&
            `${Math.round((100 * spend.cached_tokens) / spend.input_tokens)}% of input`,
        ],
        [
          'Reviewer’s part',
          ticket.reviewer_spend &&
            (ticket.reviewer_spend.usd > 0
              ? usd(ticket.reviewer_spend.usd)
              : `${compact(tokens(ticket.reviewer_spend))} tokens`),
        ],
        ['Model time', spend.model_ms > 0 && duration(spend.model_ms)],
      ]),
    ),
    panel(
      'Details',
      facts([
        ['Opened', when(ticket.created_at)],
        ['Branch', ticket.branch && h('code', ticket.branch)],
        ['Machine', ticket.machine],
        ['Agent', ticket.agent],
        ['Threads', ticket.threads.map((thread) => h('div', outLink(thread.url, thread.key)))],
      ]),
    ),
  );
}

/** @param {import('../route.js').Route} route */
export function ticketPage({ id, tab, params }) {
  const [current, , draw] = TABS.find(([name]) => name === tab) ?? TABS[0];
  return loaded(query('ticket', { ticket: id }), (ticket) => [
    heading(
      [ticket.name, ' ', ticketBadge(ticket)],
      meta(
        h('span.id', ticket.id),
        ticket.repository,
        `for ${ticket.requester}`,
        when(ticket.updated_at),
        ticket.silent && 'silent until it has a result',
      ),
      controls(ticket),
    ),
    el(
      '.split',
      { key: 'split' },
      el(
        '.stack',
        { key: 'work' },
        slot('detail', standing(ticket)),
        slot('note', noteField(ticket)),
        tabs(
          'Parts of the ticket',
          TABS.map(([name, title]) => [title, href(`ticket/${id}/${name}`), name === current]),
        ),
        slot(current, draw(ticket, params)),
      ),
      sidebar(ticket),
    ),
  ]);
}
