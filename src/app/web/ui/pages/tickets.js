import { query } from '../data.js';
import { el, h, slot } from '../dom.js';
import {
  empty,
  filterField,
  heading,
  loaded,
  meta,
  pagerById,
  tabs,
  when,
} from '../parts/common.js';
import { GROUPS, ticketBadge } from '../parts/states.js';
import { here, hrefOf } from '../route.js';

/** @param {TicketRow} ticket */
const row = (ticket) =>
  el(
    'li',
    { key: ticket.id },
    el(
      'a.row.ticket-row.item',
      { id: `row-${ticket.id}`, href: hrefOf(ticket.id) },
      h('span.id', ticket.id),
      h('span.gist', h('strong', ticket.name), h('span.faint', ticket.detail)),
      meta(ticket.repository, ticket.requester, when(ticket.updated_at)),
      h('span.state', ticketBadge(ticket)),
    ),
  );

/** @param {import('../route.js').Route} route */
export function ticketsPage({ params: { group = '', q, before } }) {
  const found = query('browse', { group, text: q, before }, { family: 'browse' });
  return [
    heading('Tickets', undefined, filterField('Filter by name, repository or person', q)),
    tabs(
      'Groups',
      [['', 'All'], ...GROUPS].map(([name, title]) => [
        title,
        here({ group: name, before: '' }),
        name === group,
      ]),
    ),
    slot(
      'list',
      loaded(found, ({ tickets, more }) => [
        tickets.length
          ? el('ul.rows', { key: 'rows' }, tickets.map(row))
          : empty(
              'No tickets',
              group || q
                ? 'None fits this choice.'
                : 'Each request that the Router accepts becomes one.',
            ),
        pagerById(before, tickets, more),
      ]),
    ),
  ];
}
