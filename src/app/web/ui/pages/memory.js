import { act, actionButton } from '../actions.js';
import { query } from '../data.js';
import { el, h, prose, slot } from '../dom.js';
import {
  badge,
  empty,
  filterField,
  heading,
  idLink,
  loaded,
  meta,
  offsetIn,
  pagerByOffset,
  tabs,
  when,
} from '../parts/common.js';
import { composer } from '../parts/composer.js';
import { href } from '../route.js';

const PAGE = 50;

/** @param {{id: string, text: string}} kept @param {Child} details @param {string} [verb] */
const entry = ({ id, text }, details, verb) =>
  el(
    'li.entry.item',
    { key: id, id, tabindex: -1 },
    h('.entry-body', prose(text), details),
    h(
      '.actions',
      verb &&
        actionButton(verb, 'forget', { id }, { look: 'quiet', confirm: [`${verb} this?`, text] }),
    ),
  );

/** @param {Memory} memory */
const memoryEntry = (memory) =>
  entry(
    memory,
    meta(badge(memory.scope), when(memory.at), memory.cause && ['from ', idLink(memory.cause)]),
    'Forget',
  );

/** @param {Schedule} schedule */
const scheduleEntry = (schedule) =>
  entry(
    schedule,
    meta(
      ['next ', when(schedule.next_at)],
      schedule.cron && h('code', schedule.cron),
      schedule.time_zone,
      schedule.name
        ? ['from the config, as ', h('code', schedule.name)]
        : [`for ${schedule.sender} in `, idLink(schedule.thread)],
    ),
    schedule.name ? undefined : 'Drop',
  );

/**
 * @template {{text: string, scope?: string}} T
 * @param {T[]} all oldest first
 * @param {(each: T) => Child} draw
 * @param {Record<string, string>} params
 * @param {Child} none
 */
function listed(all, draw, { q = '', offset }, none) {
  if (!all.length) return none;
  const found = all
    .filter(({ text, scope = '' }) =>
      `${text} ${scope}`.toLowerCase().includes(q.trim().toLowerCase()),
    )
    .reverse();
  if (!found.length) return empty('Nothing fits', 'Try other words.');
  const start = offsetIn(offset);
  return [
    el('ul.rows', { key: 'rows' }, found.slice(start, start + PAGE).map(draw)),
    pagerByOffset(start, PAGE, found.length > start + PAGE),
  ];
}

function adder() {
  const scope = () => /** @type {HTMLInputElement} */ (document.getElementById('scope')).value;
  return composer(
    {
      id: 'memory',
      label: 'Something to remember',
      verb: 'Remember',
      send: (text) => act('remember', { text, scope: scope() }),
    },
    el('input', { id: 'scope', placeholder: 'team, or owner/repo', 'aria-label': 'Scope' }),
  );
}

/** @param {import('../route.js').Route} route */
export function memoryPage({ params }) {
  const schedules = params.show === 'schedules';
  return [
    heading(
      'Memory',
      schedules
        ? 'What the agent will do at a set time.'
        : 'What the agent keeps in mind from one task to the next.',
      filterField('Filter', params.q),
    ),
    tabs('Kinds', [
      ['Memories', href('memory'), !schedules],
      ['Schedules', href('memory', { show: 'schedules' }), schedules],
    ]),
    slot('adder', !schedules && adder()),
    slot(
      'list',
      schedules
        ? loaded(query('schedules'), (all) =>
            listed(
              all,
              scheduleEntry,
              params,
              empty(
                'No schedules',
                'Ask the agent to remind you of something, or to do something every week.',
              ),
            ),
          )
        : loaded(query('memories'), (all) =>
            listed(
              all,
              memoryEntry,
              params,
              empty(
                'Nothing is remembered yet',
                'Add something above, or tell the agent “remember that …” anywhere.',
              ),
            ),
          ),
    ),
  ];
}
