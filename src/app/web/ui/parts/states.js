// How the states of tickets, jobs and triggers are worded and coloured.
import { duration, words } from '../format.js';
import { badge } from './common.js';

/** @type {[Group, string][]} */
export const GROUPS = [
  ['needs_person', 'Needs a person'],
  ['working', 'Working'],
  ['queued', 'Queued'],
  ['review', 'In review'],
  ['ended', 'Ended'],
];

/** @type {Record<string, [string, Tone] | undefined>} */
const TICKET_STATES = {
  working: ['working', 'busy'],
  review: ['in review', 'review'],
  blocked: ['blocked', 'warn'],
  budget: ['out of budget', 'warn'],
  paused: ['paused', 'warn'],
  machine: ['no machine', 'plain'],
  done: ['done', 'good'],
  failed: ['failed', 'bad'],
};

/** @param {TicketRow} ticket */
export function ticketBadge(ticket) {
  if (ticket.held_by && isOpen(ticket) && !ticket.reason) return badge('held up', 'bad');
  const state = ticket.reason ?? ticket.state;
  const [label, tone] = TICKET_STATES[state] ?? [words(state), 'plain'];
  return badge(label, tone);
}

/** @param {TicketRow} ticket */
export const isOpen = (ticket) => ['queued', 'working', 'waiting'].includes(ticket.state);

/** @type {Record<string, [string, Tone] | undefined>} */
const CHECKS = {
  passed: ['checks passed', 'good'],
  passed_as_draft: ['checks passed', 'good'],
  untested: ['no checks ran', 'warn'],
  held: ['checks need a person', 'warn'],
  failed: ['checks failed', 'bad'],
  inherited: ['checks red, not by this change', 'warn'],
};

/** @param {Pull} pull */
export function checksBadge({ checks = '' }) {
  const look = CHECKS[checks];
  return look && badge(...look);
}

/** @param {{running?: unknown, exit_code?: unknown}} job */
export function jobBadge(job) {
  if (job.running) return badge('running', 'busy');
  if (job.exit_code === null) return badge('cut short', 'warn');
  return badge(`exit ${job.exit_code}`, job.exit_code === 0 ? 'good' : 'bad');
}

/** @param {Job} job */
export const jobTime = (job) => job.ms !== undefined && duration(job.ms);

/** @type {Map<string, Tone>} */
export const FATES = new Map([
  ['pending', 'busy'],
  ['offered', 'busy'],
  ['accepted', 'good'],
  ['attached', 'good'],
  ['delivered', 'good'],
  ['answered', 'good'],
  ['handled', 'good'],
  ['stopped', 'plain'],
  ['observed', 'review'],
  ['context', 'plain'],
  ['ignored', 'plain'],
  ['filtered', 'plain'],
  ['unconfirmed', 'warn'],
  ['undecided', 'bad'],
  ['set_aside', 'bad'],
]);

/** @param {string} fate */
export const fateBadge = (fate) => badge(words(fate), FATES.get(fate));
