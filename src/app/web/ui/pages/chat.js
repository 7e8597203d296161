import { act } from '../actions.js';
import { query } from '../data.js';
import { el, h, prose, slot } from '../dom.js';
import { empty, heading, idLink, loaded, meta, when } from '../parts/common.js';
import { composer } from '../parts/composer.js';
import { fateBadge } from '../parts/states.js';

const THREAD = 'dashboard';
// A message that met one of these may get no reply, so the page says what became of it.
const SILENT_FATES = ['ignored', 'filtered', 'context', 'undecided', 'set_aside', 'delivered'];

/** @param {ChatMessage} message */
function bubble({ id, at, text, sender, fate = '', reason, ticket }) {
  const silent = SILENT_FATES.includes(fate);
  return el('.bubble.anchor', { key: id, class: sender && 'own' },
    prose(text),
    meta(sender ?? 'superagent', when(at), ticket && idLink(ticket), silent && fateBadge(fate), silent && reason));
}

export function chatPage() {
  const send = (/** @type {string} */ text) => act('ask', { text, thread: THREAD, sender: 'operator' });
  return el('.chat', {},
    heading('Chat', 'Speak to the Router, as you would in a channel.'),
    el('.bubbles.follows', { key: 'bubbles', role: 'log', tabindex: 0, 'aria-label': 'Messages' },
      loaded(query('chat', { thread: THREAD }), ({ messages, deciding }) => [
        messages.length ? messages.map(bubble)
          : empty('Ask for anything', 'Ask what is going on, hand over a piece of work, or say what to remember.'),
        slot('waiting', deciding && h('.waiting', 'The Router is reading')),
      ])),
    composer({ id: 'chat', label: 'Write to the Router', verb: 'Send', send }));
}
