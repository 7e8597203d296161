// A text field that sends. What is typed outlasts redraws, other pages, reloads and failed sends.
import { el, valueOf } from '../dom.js';
import { redraw } from '../screen.js';

/** @param {string} id */
export const draftOf = (id) => sessionStorage.getItem(`draft ${id}`) ?? '';

/** @param {string} id @param {string} text */
function keepDraft(id, text) {
  if (text) sessionStorage.setItem(`draft ${id}`, text);
  else sessionStorage.removeItem(`draft ${id}`);
}

/**
 * @param {{id: string, label: string, verb: string,
 *         send: (text: string) => Promise<boolean>}} options
 * @param {...Child} extras more fields, ahead of the button
 */
export function composer({ id, label, verb, send }, ...extras) {
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const text = draftOf(id);
    if (!text.trim() || !(await send(text.trim()))) return;
    // More may have been typed meanwhile.
    if (draftOf(id).startsWith(text)) keepDraft(id, draftOf(id).slice(text.length));
    redraw();
  }
  return el(
    'form.composer',
    { key: id, onSubmit: submit },
    el('textarea', {
      id,
      rows: 1,
      placeholder: label,
      'aria-label': label,
      value: draftOf(id),
      onInput: (/** @type {Event} */ event) => keepDraft(id, valueOf(event)),
      onKeyDown: (/** @type {KeyboardEvent} */ event) =>
        event.key === 'Enter' && !event.shiftKey && !event.isComposing && submit(event),
    }),
    extras,
    el('button.button.primary', { type: 'submit' }, verb),
  );
}
