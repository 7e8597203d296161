// What the operator does, and what came of it.
import { call, messageOf } from './api.js';
import { refreshAll } from './data.js';
import { el, h, onFirstClick } from './dom.js';
import { confirmed } from './parts/dialog.js';
import { redraw } from './screen.js';

const TOAST_MS = 6000;

/** @typedef {{text: string, failed: boolean} | undefined} Toast */

/** @type {Toast} */
let toast;
let toastTimer = 0;
/** @type {Set<string>} */
const underWay = new Set();

/** @param {Toast} next */
function tell(next) {
  toast = next;
  clearTimeout(toastTimer);
  if (next && !next.failed) toastTimer = setTimeout(() => tell(undefined), TOAST_MS);
  redraw();
}

/**
 * Does nothing while the very same is under way.
 * @param {Action} name @param {Arguments} args
 * @returns {Promise<boolean>} whether it was done
 */
export async function act(name, args) {
  const key = name + JSON.stringify(args);
  if (underWay.has(key)) return false;
  underWay.add(key);
  try {
    const { message } = await call(name, args);
    tell(message ? { text: message, failed: false } : undefined);
    await refreshAll();
    return true;
  } catch (error) {
    tell({ text: messageOf(error), failed: true });
    return false;
  } finally {
    underWay.delete(key);
  }
}

/**
 * @param {string} label @param {Action} name @param {Arguments} args
 * @param {{look?: 'primary' | 'danger' | 'quiet', confirm?: [string, string]}} [options]
 */
export function actionButton(label, name, args, { look, confirm } = {}) {
  const onClick = onFirstClick(
    async () => (!confirm || (await confirmed(...confirm, label))) && act(name, args),
  );
  const id = [name, ...Object.values(args)].join('-');
  return el('button.button', { key: id, id, type: 'button', class: look, onClick }, label);
}

export function toastView() {
  return el(
    '.toasts',
    { key: 'toasts', role: 'status' },
    toast &&
      el(
        '.toast',
        { class: toast.failed && 'failed' },
        h('span', toast.text),
        el(
          'button',
          { type: 'button', 'aria-label': 'Dismiss', onClick: () => tell(undefined) },
          '×',
        ),
      ),
  );
}
