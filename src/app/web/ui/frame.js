// What surrounds every page: navigation, search, and notices about the whole service.
import { actionButton, toastView } from './actions.js';
import { hiddenError, query } from './data.js';
import { el, h, slot } from './dom.js';
import { connection } from './live.js';
import { dialogView } from './parts/dialog.js';
import { href, hrefOf, isId } from './route.js';
import { signOut } from './session.js';
import { nextTheme, theme } from './theme.js';

/**
 * `drawing` is an SVG path in a square of 20.
 * @type {{page: string, title: string, key: string, drawing: string,
 *         count?: 'needs_person' | 'observed' | 'problems'}[]}
 */
export const SECTIONS = [
  {
    page: '',
    title: 'Board',
    key: 'b',
    count: 'needs_person',
    drawing: 'M3 3.5h5.5v13H3zM11.5 3.5H17v8h-5.5z',
  },
  {
    page: 'tickets',
    title: 'Tickets',
    key: 't',
    drawing: 'M7 5h10M7 10h10M7 15h10M3 5h.5M3 10h.5M3 15h.5',
  },
  {
    page: 'inbox',
    title: 'Inbox',
    key: 'i',
    count: 'observed',
    drawing: 'M3 11l2-7h10l2 7v5H3zm0 0h4l1 2h4l1-2h4',
  },
  { page: 'chat', title: 'Chat', key: 'c', drawing: 'M3 4h14v9.5H9L5.5 17v-3.5H3z' },
  { page: 'outcomes', title: 'Outcomes', key: 'u', drawing: 'M3.5 10.5l4.5 4.5 8.5-10' },
  { page: 'spend', title: 'Spend', key: 's', drawing: 'M4 16.5V11m4 5.5V7m4 9.5V9.5m4 7v-13' },
  { page: 'memory', title: 'Memory', key: 'm', drawing: 'M5 3h10v14l-5-3.5L5 17z' },
  {
    page: 'health',
    title: 'Health',
    key: 'h',
    count: 'problems',
    drawing: 'M2 10.5h3.5L8 4l4 12 2.5-5.5H18',
  },
];

/** @param {string} current @param {Views['attention']} [attention] */
function navigation(current, attention) {
  return el(
    'nav',
    { 'aria-label': 'Pages' },
    SECTIONS.map(({ page, title, count, drawing }) => {
      const waiting = (count && attention?.[count]) || 0;
      return el(
        'a',
        { href: href(page), 'aria-current': page === current && 'page' },
        el('svg', { viewBox: '0 0 20 20', 'aria-hidden': 'true' }, el('path', { d: drawing })),
        h('span.label', title),
        waiting > 0 && el('span.count', { class: count }, waiting > 99 ? '99+' : waiting),
      );
    }),
  );
}

/** @param {SubmitEvent} event */
function search(event) {
  event.preventDefault();
  const field = /** @type {HTMLInputElement} */ (document.getElementById('search'));
  const text = field.value.trim();
  if (text)
    location.assign(
      isId(text.toLowerCase()) ? hrefOf(text.toLowerCase()) : href('search', { q: text }),
    );
}

/** @param {boolean} paused */
function notice(paused) {
  if (connection === 'signed out') {
    return h(
      '.banner.bad',
      h(
        'span',
        'This browser is signed out. Run ',
        h('code', 'superagent dashboard'),
        ' and open its link.',
      ),
    );
  }
  if (connection === 'offline')
    return h('.banner.bad', 'The daemon does not answer. This page catches up when it is back.');
  const error = hiddenError();
  return [
    error && el('.banner.bad', { key: 'stale' }, `Part of this page is out of date. ${error}`),
    paused &&
      el(
        '.banner.warn',
        { key: 'paused' },
        h('span', 'All work is paused. Messages are still stored.'),
        actionButton('Resume all', 'resume', {}),
      ),
  ];
}

/** @param {string} label @param {() => void} onClick @param {string} [look] */
const footButton = (label, onClick, look) =>
  el('button', { type: 'button', onClick, class: look }, label);

/**
 * @param {{key: string, section: string, title: string, content: Child}} page
 * @param {() => void} showKeys
 */
export function frame({ key, section, title, content }, showKeys) {
  const attention = query('attention').value;
  const waiting = attention?.needs_person ? `(${attention.needs_person}) ` : '';
  document.title = `${waiting}${title} · superagent`;
  return h(
    '.frame',
    el(
      'button.skip',
      { key: 'skip', type: 'button', onClick: () => document.querySelector('main')?.focus() },
      'Skip to the page',
    ),
    el(
      'header.rail',
      { key: 'rail' },
      el(
        'a.brand',
        { href: href(''), 'aria-label': 'superagent' },
        el('img', { src: '/assets/icon.svg', alt: '' }),
        h('span', 'superagent'),
      ),
      el(
        'form',
        { role: 'search', onSubmit: search },
        el('input', {
          id: 'search',
          type: 'search',
          placeholder: 'Search or id',
          'aria-label': 'Search',
          autocomplete: 'off',
        }),
      ),
      navigation(section, attention),
      h(
        '.rail-foot',
        el('span.connection', { class: connection === 'live' ? 'good' : 'bad' }, connection),
        footButton(`Theme: ${theme()}`, nextTheme),
        footButton('Keyboard', showKeys, 'wide-only'),
        footButton('Sign out', signOut),
      ),
    ),
    el(
      'main',
      { key: 'main', tabindex: -1 },
      el('.notices', { key: 'notices', role: 'alert' }, notice(attention?.paused ?? false)),
      slot('page', el('.page', { key }, content)),
    ),
    toastView(),
    dialogView(),
  );
}
