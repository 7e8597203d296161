// Waits for the store to change, and then refreshes what is shown. A hidden tab asks for nothing.
import { Refusal, call } from './api.js';
import { refreshAll } from './data.js';
import { redraw } from './screen.js';

const REST_MS = 700;
const RETRY_MS = 3000;

/** @type {'live' | 'offline' | 'signed out'} */
export let connection = 'live';

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function untilVisible() {
  while (document.hidden) {
    await new Promise((resolve) =>
      document.addEventListener('visibilitychange', resolve, { once: true }),
    );
  }
}

export async function stayLive() {
  let waiting = new AbortController();
  document.addEventListener('visibilitychange', () =>
    document.hidden ? waiting.abort() : refreshAll(),
  );
  let version = '';
  for (;;) {
    await untilVisible();
    waiting = new AbortController();
    try {
      ({ version } = await call('changes', { version }, waiting.signal));
      connection = 'live';
      await refreshAll();
      await sleep(REST_MS);
    } catch (error) {
      version = '';
      if (waiting.signal.aborted) continue;
      connection = error instanceof Refusal && error.status === 401 ? 'signed out' : 'offline';
      redraw();
      await sleep(RETRY_MS);
    }
  }
}
