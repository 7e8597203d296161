// A ticket's jobs, and a job's output: its end as it grows, or any page of it.
import { call } from '../api.js';
import { query, resource } from '../data.js';
import { el, h, slot, valueOf } from '../dom.js';
import { bytes } from '../format.js';
import { here, hrefOf } from '../route.js';
import { isAtEnd } from '../screen.js';
import { empty, idLink, loaded, meta, offsetIn, pageLink, pagerById, when } from './common.js';
import { jobBadge, jobTime } from './states.js';

const PAGE_BYTES = 64_000;
const JOBS_PER_PAGE = 10;

// The text must not slide away under someone who has scrolled up or is selecting.
function isBeingRead() {
  const pane = document.getElementById('output');
  const selection = getSelection();
  return (
    !!pane &&
    (!isAtEnd(pane) || (selection?.type === 'Range' && pane.contains(selection.anchorNode)))
  );
}

/** @param {string} job @param {number} offset @param {Output & {held?: boolean}} [shown] */
async function load(job, offset, shown) {
  const page = await call('output', { job, offset, limit: PAGE_BYTES });
  const held = offset < 0 && shown && shown.text !== page.text && isBeingRead();
  return held
    ? { ...shown, job: page.job, total_bytes: page.total_bytes, held }
    : { ...page, held: false };
}

/** @param {Output} page @param {boolean} atEnd */
function seeker({ job, offset, next_offset: next, total_bytes: total }, atEnd) {
  /** @param {number} at */
  const to = (at) => here({ job: job.id, at: at + PAGE_BYTES >= total ? '' : Math.max(at, 0) });
  return h(
    '.seeker',
    pageLink('Start', offset > 0 && to(0)),
    pageLink('Earlier', offset > 0 && to(offset - PAGE_BYTES)),
    el('input', {
      key: 'place',
      id: 'place',
      type: 'range',
      'aria-label': 'Place in the output',
      ref: (/** @type {HTMLInputElement | null} */ range) => {
        if (range && range !== document.activeElement)
          range.value = String((100 * offset) / (total - PAGE_BYTES));
      },
      onChange: (/** @type {Event} */ event) =>
        location.replace(to(Math.ceil((Number(valueOf(event)) / 100) * (total - PAGE_BYTES)))),
    }),
    pageLink('Later', !atEnd && to(next)),
    pageLink('End', !atEnd && to(total)),
    el('span.meta', { key: 'range' }, `${bytes(offset)} to ${bytes(next)} of ${bytes(total)}`),
  );
}

/** @param {string | undefined} at an offset; without one, the end */
const offsetAt = (at) => (at === undefined ? -PAGE_BYTES : offsetIn(at));

/** @param {string} job @param {string | undefined} at */
export function outputOf(job, at) {
  const offset = offsetAt(at);
  return resource(
    `output ${job} ${offset}`,
    (/** @type {Awaited<ReturnType<typeof load>> | undefined} */ shown) => load(job, offset, shown),
    { pollsWhile: (page) => page.held || !!page.job.running },
  );
}

/** @param {string} job @param {string | undefined} at */
export function output(job, at) {
  const offset = offsetAt(at);
  return loaded(outputOf(job, at), (page) =>
    el(
      'section.output',
      { key: job },
      el(
        'header',
        { key: 'header' },
        h('code.command', page.job.command),
        meta(
          jobBadge(page.job),
          idLink(job),
          jobTime(page.job),
          page.job.machine,
          page.job.ending,
          page.job.subagent &&
            el('a', { href: hrefOf(page.job.subagent) }, 'The subagent’s transcript'),
          !page.whole && 'Only the head and tail are still kept',
          page.held && 'Newer output waits until you scroll to the end',
        ),
      ),
      el(
        'pre',
        {
          key: `text ${offset}`,
          id: 'output',
          class: offset < 0 && 'follows',
          'data-job': job,
          tabindex: 0,
          role: 'region',
          'aria-label': 'Output',
        },
        page.text || h('span.faint', page.job.running ? 'No output yet.' : 'No output.'),
      ),
      slot('seeker', page.total_bytes > PAGE_BYTES && seeker(page, offset < 0)),
    ),
  );
}

/** @param {Ticket} ticket @param {Record<string, string | undefined>} params */
export function jobsOf({ id }, { before, job: picked, at }) {
  return loaded(
    query('jobs', { ticket: id, before, limit: JOBS_PER_PAGE }, { family: `jobs ${id}` }),
    ({ jobs, more }) => {
      const beingRead = jobs.find(
        (job) => job.id === document.getElementById('output')?.dataset.job && isBeingRead(),
      );
      const shown = picked ?? (beingRead ?? jobs.find((job) => job.running) ?? jobs[0])?.id;
      if (!shown)
        return empty(
          'No jobs',
          'The commands that the worker runs appear here, with their output as it comes.',
        );
      return [
        slot('output', output(shown, at)),
        el(
          'ul.rows',
          { key: 'jobs' },
          jobs.map((job) =>
            el(
              'li',
              { key: job.id },
              el(
                'a.row.item',
                {
                  id: job.id,
                  href: here({ job: job.id, at: '' }),
                  'aria-current': job.id === shown && 'true',
                },
                h('code.gist', job.command),
                meta(jobTime(job), when(job.started_at)),
                jobBadge(job),
              ),
            ),
          ),
        ),
        pagerById(before, jobs, more),
      ];
    },
  );
}
