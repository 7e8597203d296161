import { actionButton } from '../actions.js';
import { query } from '../data.js';
import { el, h, slot } from '../dom.js';
import { counted, number } from '../format.js';
import { badge, empty, heading, loaded, meta, when } from '../parts/common.js';
import { GROUPS, ticketBadge } from '../parts/states.js';
import { href, hrefOf } from '../route.js';

/** @type {Record<Group, string>} */
const WHEN_EMPTY = {
  needs_person: 'Nothing waits for you.',
  working: 'No worker is busy.',
  queued: 'Nothing is in line.',
  review: 'No pull request is open.',
  ended: 'Nothing has ended yet.',
};

/** @param {TicketRow} ticket @param {Group} group */
function card(ticket, group) {
  const saysMoreThanColumn =
    group === 'needs_person' || group === 'ended' || ticket.reason === 'machine';
  return el(
    'li',
    { key: ticket.id },
    el(
      'a.card.item',
      { id: `card-${ticket.id}`, href: hrefOf(ticket.id) },
      h(
        '.card-top',
        h('strong', ticket.name),
        saysMoreThanColumn && ticketBadge(ticket),
        ticket.silent && badge('silent'),
      ),
      ticket.detail && group !== 'review' && h('p', ticket.detail),
      meta(ticket.repository, ticket.requester),
      meta(
        h('span.id', ticket.id),
        when(ticket.updated_at),
        ticket.pulls.length > 0 && counted(ticket.pulls.length, 'PR'),
      ),
    ),
  );
}

/** @param {Group} group @param {string} title @param {Views['board'][Group]} content */
function column(group, title, { count, tickets }) {
  const shown = group === 'needs_person' ? tickets.slice(0, 8) : tickets;
  return el(
    'section.column',
    { key: group, class: `${group} ${count ? '' : 'vacant'}`, 'aria-label': title },
    h('h2', title, h('span.count', number(count))),
    h(
      'ul',
      shown.map((ticket) => card(ticket, group)),
    ),
    slot(
      'rest',
      count === 0 && h('p.faint', WHEN_EMPTY[group]),
      count > shown.length &&
        el('a.more', { href: href('tickets', { group }) }, `All ${number(count)}`),
    ),
  );
}

const firstSteps = () =>
  empty(
    'No tickets yet',
    'Mention the agent in an issue or a channel, or ',
    el('a', { href: href('chat') }, 'ask it for something here'),
    '. Each piece of work then moves across this board.',
  );

export function boardPage() {
  const pauseAll = actionButton(
    'Pause all',
    'pause',
    {},
    {
      confirm: [
        'Pause all work?',
        'No model request or worker starts until you resume. Messages are still stored.',
      ],
    },
  );
  return [
    heading('Board', undefined, query('attention').value?.paused === false && pauseAll),
    loaded(query('board'), (board) =>
      GROUPS.some(([group]) => board[group].count)
        ? el(
            '.board',
            { key: 'board' },
            GROUPS.map(([group, title]) => column(group, title, board[group])),
          )
        : firstSteps(),
    ),
  ];
}
