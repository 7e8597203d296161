// Small pieces that many pages use.
import { el, h, slot, valueOf } from '../dom.js';
import { relative } from '../format.js';
import { here, hrefOf } from '../route.js';
import { redraw } from '../screen.js';

/** @param {Child} text @param {Tone} [tone] */
export const badge = (text, tone = 'plain') => el('span.badge', { class: tone }, text);

/** @param {string} time */
export const when = (time) =>
  el('time', { datetime: time, title: new Date(time).toLocaleString() }, relative(time));

/** @param {string} id */
export const idLink = (id) => el('a.id', { href: hrefOf(id) }, id);

/** Short facts on one line. @param {...Child} parts */
export const meta = (...parts) =>
  h(
    '.meta',
    parts.filter(Boolean).map((part) => h('span', part)),
  );

/** @param {string} title @param {...Child} advice */
export const empty = (title, ...advice) =>
  el('.empty', { key: 'empty' }, h('strong', title), h('p', advice));

/** @param {Child} title @param {Child} [lead] @param {...Child} actions */
export const heading = (title, lead, ...actions) =>
  el(
    'header.heading',
    { key: 'heading' },
    h('div', h('h1', title), lead && h('.lead', lead)),
    h('.actions', actions),
  );

/** @param {string} title @param {...Child} content */
export const panel = (title, ...content) =>
  el('section.panel', { key: title }, h('h2', title), content);

/** @param {[string, Child][]} pairs those without a value are left out */
export const facts = (pairs) =>
  h(
    'dl.facts',
    pairs
      .filter(([, value]) => value)
      .map(([name, value]) => el('div', { key: name }, h('dt', name), h('dd', value))),
  );

/** @param {string} label @param {Child} figure @param {Child} [remark] */
export const stat = (label, figure, remark) =>
  h('.stat', h('span', label), h('strong', figure), h('small', remark));

/**
 * Draws a value once there is one. One that has failed to refresh stays, and the frame says so.
 * @template T
 * @param {import('../data.js').Resource<T>} resource @param {(value: T) => Child} draw
 */
export function loaded(resource, draw) {
  const { value, error } = resource;
  if (value !== undefined) return draw(value);
  resource.explained = true;
  return error
    ? empty('This cannot be shown', error)
    : el('.loading', { key: 'loading' }, 'Loading…');
}

/**
 * @param {string} label
 * @param {[string, string, boolean][]} choices each a title, an address, and whether it is current
 */
export const tabs = (label, choices) =>
  el(
    'nav.tabs',
    { key: label, 'aria-label': label },
    choices.map(([title, href, current]) =>
      el('a', { href, 'aria-current': current && 'true' }, title),
    ),
  );

/** @param {string} label @param {string | false | undefined} href without one it is disabled */
export const pageLink = (label, href) =>
  el(
    'a.button',
    { key: label, id: `page-${label}`, href: href || undefined, 'aria-disabled': !href && 'true' },
    label,
  );

/**
 * For a list that is newest first and goes on before an id.
 * @param {string | undefined} before @param {{id: string}[]} shown @param {boolean} more
 */
export const pagerById = (before, shown, more) =>
  slot(
    'pager',
    (before || more) &&
      h(
        '.pager',
        pageLink('Newest', before && here({ before: '' })),
        pageLink('Older', more && here({ before: shown.at(-1)?.id })),
      ),
  );

/** @param {number} offset @param {number} size @param {boolean} more */
export const pagerByOffset = (offset, size, more) =>
  slot(
    'pager',
    (offset > 0 || more) &&
      h(
        '.pager',
        pageLink('Previous', offset > 0 && here({ offset: Math.max(offset - size, 0) || '' })),
        pageLink('Next', more && here({ offset: offset + size })),
      ),
  );

/** A whole number from the address. @param {string | undefined} text */
export const offsetIn = (text) => (/^\d{1,15}$/.test(text ?? '') ? Number(text) : 0);

/**
 * A field that narrows a list through the parameter `q`.
 * @param {string} label
 * @param {string} [value]
 */
export const filterField = (label, value = '') =>
  el('input.filter', {
    key: 'filter',
    id: 'filter',
    type: 'search',
    placeholder: label,
    'aria-label': label,
    value,
    onInput: (/** @type {Event} */ event) =>
      location.replace(here({ q: valueOf(event), before: '', offset: '' })),
  });

/** @type {Map<string, boolean>} */
const toggled = new Map();

/**
 * Its body is drawn, and so loaded, only while it is open.
 * @param {string} key
 * @param {Child} summary
 * @param {() => Child} body
 * @param {boolean} [startsOpen]
 */
export function fold(key, summary, body, startsOpen = false) {
  const open = toggled.get(key) ?? startsOpen;
  const onToggle = (/** @type {Event} */ event) => {
    toggled.set(key, /** @type {HTMLDetailsElement} */ (event.target).open);
    redraw();
  };
  return el(
    'details.fold',
    { key, open, onToggle },
    el('summary.item', { key: 'summary' }, summary),
    open && body(),
  );
}
