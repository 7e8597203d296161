// Building blocks of every view. Whatever is not an element made here is shown as text.
import * as preact from './lib/preact/preact.js';

// Preact 8 would take any object for an element, also one that came as JSON.
const VNode = preact.h('i').constructor;

/** @param {unknown} child @returns {(preact.VNode | string)[]} */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child instanceof VNode) return [/** @type {preact.VNode} */ (child)];
  if (child === null || child === undefined || typeof child === 'boolean') return [];
  return [typeof child === 'object' ? JSON.stringify(child) : String(child)];
}

/**
 * An element with attributes. Give a `key` to all that holds focus, scroll or typing and has
 * siblings that come and go; else Preact may reuse its element for one of those.
 * @param {string} selector such as "a.button.quiet"
 * @param {Record<string, unknown>} attributes
 * @param {...Child} children
 */
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const names = [...classes, attributes.class].filter(Boolean).join(' ');
  return preact.h(tag || 'div', { ...attributes, class: names || undefined }, ...flatten(children));
}

/** @param {string} selector @param {...Child} children */
export const h = (selector, ...children) => el(selector, {}, ...children);

/**
 * A place that is always there, for content that is not.
 * @param {string} key @param {...Child} children
 */
export const slot = (key, ...children) => el('.slot', { key }, ...children);

/** @param {string} url */
export const isWebAddress = (url) => /^https?:\/\//i.test(url);

/**
 * A link that leaves the dashboard, or plain text if `url` is no web address.
 * @param {string} url @param {...Child} children
 */
export function outLink(url, ...children) {
  if (!isWebAddress(url)) return h('span', ...children);
  return el('a', { href: url, target: '_blank', rel: 'noopener noreferrer' }, ...children);
}

/**
 * Somebody's words as they wrote them, with web addresses made links.
 * @param {string} text
 */
export function prose(text) {
  const parts = text.trim().split(/(https?:\/\/[^\s<>"'`]*[^\s<>"'`.,;:!?)\]])/);
  return el(
    'p.prose',
    { dir: 'auto' },
    parts.map((part, at) => (at % 2 ? outLink(part, part) : part)),
  );
}

/**
 * For a control that changes something. The second half of a double click would hit whatever the
 * first has put under the pointer.
 * @param {() => unknown} handle
 */
export const onFirstClick = (handle) => (/** @type {MouseEvent} */ event) =>
  event.detail > 1 || handle();

/** @param {Event} event */
export const valueOf = (event) => /** @type {HTMLInputElement} */ (event.target).value;
