import { act } from '../actions.js';
import { query } from '../data.js';
import { el, h, prose, slot, valueOf } from '../dom.js';
import { empty, heading, idLink, loaded, meta, when } from '../parts/common.js';
import { composer } from '../parts/composer.js';
import { fateBadge } from '../parts/states.js';
import { href } from '../route.js';

const FIRST_THREAD = 'dashboard';
const KEPT_THREADS = 20;
// A message that met one of these may get no reply, so the page says what became of it.
const SILENT_FATES = ['ignored', 'filtered', 'context', 'undecided', 'set_aside', 'delivered'];

/**
 * The threads in which this browser has spoken, the latest first.
 * @returns {{key: string, title: string}[]}
 */
const recentThreads = () => JSON.parse(localStorage.getItem('threads') ?? '[]');

/** @param {string} key @param {string} text */
async function send(key, text) {
  const known = recentThreads();
  const title = known.find((each) => each.key === key)?.title ?? text.slice(0, 40);
  const others = known.filter((each) => each.key !== key);
  localStorage.setItem(
    'threads',
    JSON.stringify([{ key, title }, ...others].slice(0, KEPT_THREADS)),
  );
  return act('ask', { text, thread: key, sender: 'operator' });
}

/** @param {string} thread */
const goTo = (thread) => location.assign(href('chat', { thread }));

/** @param {string} current */
function threadControls(current) {
  const known = recentThreads();
  const all = known.some(({ key }) => key === current)
    ? known
    : [{ key: current, title: 'This conversation' }, ...known];
  return [
    all.length > 1 &&
      el(
        'select',
        {
          key: 'threads',
          'aria-label': 'Conversation',
          value: current,
          onChange: (/** @type {Event} */ event) => goTo(valueOf(event)),
        },
        all.map(({ key, title }) => el('option', { key, value: key }, title)),
      ),
    el(
      'button.button',
      {
        key: 'new',
        type: 'button',
        onClick: () => goTo(`${FIRST_THREAD}-${Date.now().toString(36)}`),
      },
      'New conversation',
    ),
  ];
}

/** @param {ChatMessage} message */
function bubble({ id, at, text, sender, fate = '', reason, ticket }) {
  const silent = SILENT_FATES.includes(fate);
  return el(
    '.bubble.anchor',
    { key: id, class: sender && 'own' },
    prose(text),
    meta(
      sender ?? 'superagent',
      when(at),
      ticket && idLink(ticket),
      silent && fateBadge(fate),
      silent && reason,
    ),
  );
}

/** @param {import('../route.js').Route} route */
export function chatPage({ params }) {
  const thread = params.thread ?? recentThreads()[0]?.key ?? FIRST_THREAD;
  return h(
    '.chat',
    heading(
      'Chat',
      'Speak to the Router. While a conversation has a ticket, its worker listens instead.',
      threadControls(thread),
    ),
    el(
      '.bubbles.follows',
      { key: `thread ${thread}`, role: 'log', tabindex: 0, 'aria-label': 'Messages' },
      loaded(query('chat', { thread }), ({ messages, deciding }) => [
        messages.length
          ? messages.map(bubble)
          : empty(
              'Ask for anything',
              'Ask what is going on, hand over a piece of work, or say what to remember.',
            ),
        slot('waiting', deciding && h('.waiting', 'The Router is reading')),
      ]),
    ),
    composer({
      id: 'chat',
      label: 'Write a message',
      verb: 'Send',
      send: (text) => send(thread, text),
    }),
  );
}
