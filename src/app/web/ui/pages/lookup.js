// Search, and the pages of whatever an id can name.
import { query } from '../data.js';
import { el, h, prose, slot } from '../dom.js';
import { words } from '../format.js';
import { badge, empty, facts, heading, idLink, loaded, meta, when } from '../parts/common.js';
import { output, outputOf } from '../parts/output.js';
import { transcript, transcriptOf } from '../parts/transcript.js';
import { hrefOf, isId } from '../route.js';

/** @typedef {import('../route.js').Route} Route */

/** @param {Views['search'][number]} match */
const matchRow = ({ id, type, text }) =>
  el(
    'li',
    { key: id },
    el('a.row.item', { href: hrefOf(id) }, h('span.id', id), h('span.gist', text), badge(type)),
  );

/** @param {Route} route */
export const searchPage = ({ params: { q = '' } }) => [
  heading('Search', q),
  slot(
    'matches',
    loaded(query('search', { query: q }, { restMs: 5000 }), (matches) =>
      matches.length
        ? h('ul.rows', matches.map(matchRow))
        : empty('Nothing matches', 'Try fewer words, or other ones.'),
    ),
  ),
];

/** @param {unknown} value @returns {Child} */
function valueView(value) {
  if (Array.isArray(value)) return value.map((each) => h('.nested', valueView(each)));
  if (value instanceof Object)
    return facts(Object.entries(value).map(([name, each]) => [words(name), valueView(each)]));
  const text = String(value ?? '');
  return isId(text) ? idLink(text) : text && prose(text);
}

/** @param {Route} route */
export const objectPage = ({ id }) =>
  loaded(query('show', { id }), (object) => [
    heading(id, String(object.type)),
    el('.panel.object', { key: 'object' }, valueView({ ...object, id: '', type: '' })),
  ]);

/** @param {Route} route */
export function sessionPage({ id }) {
  const session = transcriptOf(id).value;
  return [
    heading(
      `Session ${id}`,
      session &&
        meta(
          session.role,
          session.audience,
          session.ticket && ['of ', idLink(session.ticket.id)],
          session.parent && ['started by ', idLink(session.parent)],
        ),
    ),
    slot('transcript', transcript(id)),
  ];
}

/** @param {Route} route */
export function jobPage({ id, params }) {
  const job = outputOf(id, params.at).value?.job;
  return [
    heading(
      `Job ${id}`,
      job && meta(['of ', idLink(job.ticket)], ['started ', when(job.started_at)]),
    ),
    slot('output', output(id, params.at)),
  ];
}
