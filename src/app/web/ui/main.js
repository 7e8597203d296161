import { tracking } from './data.js';
import { frame } from './frame.js';
import { listenForKeys, showKeys } from './keys.js';
import { stayLive } from './live.js';
import { followAddress } from './navigation.js';
import { boardPage } from './pages/board.js';
import { chatPage } from './pages/chat.js';
import { healthPage } from './pages/health.js';
import { inboxPage } from './pages/inbox.js';
import { jobPage, searchPage, sessionPage } from './pages/lookup.js';
import { memoryPage } from './pages/memory.js';
import { objectPage } from './pages/object.js';
import { outcomesPage } from './pages/outcomes.js';
import { spendPage } from './pages/spend.js';
import { ticketPage } from './pages/ticket.js';
import { ticketsPage } from './pages/tickets.js';
import { empty } from './parts/common.js';
import { currentRoute } from './route.js';
import { show } from './screen.js';
import { adoptSignIn } from './session.js';
import { adoptTheme } from './theme.js';

/** @typedef {import('./route.js').Route} Route */
/** @typedef {{title?: string, section?: string, draw: (route: Route) => Child}} Page */

/** @type {Map<string, Page>} */
const PAGES = new Map([
  ['', { title: 'Board', draw: boardPage }],
  ['tickets', { title: 'Tickets', draw: ticketsPage }],
  ['ticket', { section: 'tickets', draw: ticketPage }],
  ['inbox', { title: 'Inbox', draw: inboxPage }],
  ['chat', { title: 'Chat', draw: chatPage }],
  ['outcomes', { title: 'Outcomes', draw: outcomesPage }],
  ['spend', { title: 'Spend', draw: spendPage }],
  ['memory', { title: 'Memory', draw: memoryPage }],
  ['health', { title: 'Health', draw: healthPage }],
  ['search', { title: 'Search', draw: searchPage }],
  ['session', { draw: sessionPage }],
  ['job', { draw: jobPage }],
  ['object', { draw: objectPage }],
]);

/** @type {Page} */
const MISSING = {
  title: 'Not found',
  draw: () => empty('There is no such page', 'Choose one from the menu.'),
};

function view() {
  const route = currentRoute();
  const { title = route.id, section = route.page, draw } = PAGES.get(route.page) ?? MISSING;
  return frame(
    { key: `${route.page}/${route.id}`, section, title, content: draw(route) },
    showKeys,
  );
}

adoptSignIn();
adoptTheme();
show(() => tracking(view));
followAddress();
listenForKeys();
stayLive();
