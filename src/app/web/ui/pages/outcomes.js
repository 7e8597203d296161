import { query } from '../data.js';
import { el, h, slot } from '../dom.js';
import { counted, dayName, duration, number, usd } from '../format.js';
import { chart } from '../parts/chart.js';
import { badge, empty, heading, loaded, offsetIn, panel, stat, tabs } from '../parts/common.js';
import { href, hrefOf } from '../route.js';

const PERIODS = [30, 90, 0];
const REST_MS = 5000;
const HOUR_MS = 3600e3;
const WEEK_MS = 7 * 24 * HOUR_MS;

/** @type {[Ending, string, string][]} */
const ENDINGS = [
  ['merged', 'Merged', 'good'],
  ['answered', 'Answered', 'accent'],
  ['open', 'Open', 'strong-line'],
  ['closed', 'Closed', 'warn'],
  ['stopped', 'Stopped', 'soft'],
  ['failed', 'Failed', 'bad'],
];

/** @param {number} value */
const percent = (value) => `${Math.round(value)}%`;
/** @param {number} count @param {Tally} tally */
const share = (count, tally) => (100 * count) / tally.requests;
/** @param {Tally} tally */
const wait = ({ median_hours_to_merge: hours }) =>
  duration(hours === null ? null : hours * HOUR_MS);
/** @param {Tally} tally */
const rounds = (tally) => tally.mean_review_rounds?.toFixed(1) ?? '–';
/** Without prices in the config every cost is zero. @param {Tally} tally */
const price = (tally) => (tally.usd_per_merge ? usd(tally.usd_per_merge) : '–');

/** @type {[string, (tally: Tally) => string][]} */
const COLUMNS = [
  ['Requests', (tally) => number(tally.requests)],
  ['Pull requests', (tally) => number(tally.pull_requests)],
  ['Merged', (tally) => number(tally.merged)],
  ['Untouched', (tally) => number(tally.merged_untouched)],
  ['Closed', (tally) => number(tally.closed)],
  ['Reverted', (tally) => number(tally.reverted)],
  ['Rounds', rounds],
  ['To merge', wait],
  ['Per merge', price],
];

/** @param {Tally} all */
function figures(all) {
  const unknown = all.merged_unaudited ? `; not known of ${number(all.merged_unaudited)}` : '';
  return el(
    '.stats',
    { key: 'stats' },
    stat(
      'Requests merged',
      percent(share(all.endings.merged, all)),
      `${number(all.endings.merged)} of ${counted(all.requests, 'request')}`,
    ),
    stat(
      'Merged untouched',
      number(all.merged_untouched),
      `of ${counted(all.merged, 'merge')}, with no commit by a person${unknown}`,
    ),
    stat('From request to merge', wait(all), `the median; review rounds: ${rounds(all)}`),
    stat('Cost of a merge', price(all), 'all spend, also on work that was not merged'),
  );
}

/** @param {NamedTally[]} weeks at least one */
function charts(weeks) {
  const byStart = new Map(weeks.map((week) => [Date.parse(week.name), week]));
  const first = Math.min(...byStart.keys());
  const length = (Math.max(...byStart.keys()) - first) / WEEK_MS + 1;
  const starts = Array.from({ length }, (_, at) => first + at * WEEK_MS);
  const labels = starts.map((start) => dayName(new Date(start).toISOString()));
  /** @param {(week: Tally) => number | null} of */
  const values = (of) =>
    starts.map((start) => byStart.get(start)).map((week) => (week ? of(week) : null));
  /** @param {string} title @param {(week: Tally) => number | null} of @param {(value: number) => string} format */
  const line = (title, of, format) =>
    chart(title, { type: 'line', labels, series: [{ label: title, values: values(of) }], format });
  return el(
    '.pair',
    { key: 'charts' },
    chart('Requests by week', {
      type: 'bar',
      labels,
      series: ENDINGS.map(([ending, label, colour]) => ({
        label,
        colour,
        values: values((week) => week.endings[ending]),
      })),
      format: number,
    }),
    line('Share of requests merged', (week) => share(week.endings.merged, week), percent),
    line(
      'Hours to merge',
      (week) => week.median_hours_to_merge,
      (hours) => `${+hours.toFixed(1)} h`,
    ),
    line('Cost of a merge', (week) => week.usd_per_merge || null, usd),
  );
}

/** @param {string} title @param {NamedTally[]} tallies @param {string} nameless */
const breakdown = (title, tallies, nameless) =>
  panel(
    `By ${title.toLowerCase()}`,
    el(
      '.tallies',
      { tabindex: 0 },
      h(
        'table',
        h(
          'thead',
          h(
            'tr',
            h('th', title),
            COLUMNS.map(([name]) => h('th', name)),
          ),
        ),
        h(
          'tbody',
          tallies.map((tally) =>
            el(
              'tr',
              { key: tally.name },
              h('td', tally.name || nameless),
              COLUMNS.map(([, of]) => h('td', of(tally))),
            ),
          ),
        ),
      ),
    ),
  );

/** @param {Failure} failure */
const failureRow = ({ ticket, name, kind, text }) =>
  el(
    'li',
    { key: ticket },
    el(
      'a.row.ticket-row.item',
      { href: hrefOf(ticket) },
      h('span.id', ticket),
      h('span.gist', h('strong', name), h('span.faint', text)),
      h('span.state', badge(kind, kind === 'closed' ? 'warn' : 'bad')),
    ),
  );

/** @param {Views['outcomes']} view */
function report(view) {
  if (view.requests === 0) {
    return empty(
      'No requests',
      'What becomes of each appears here. To try the agent on past fixes, run ',
      h('code', 'superagent backtest REPO'),
      '.',
    );
  }
  return [
    figures(view),
    charts(view.weeks),
    breakdown('Repository', view.repositories, 'none'),
    breakdown('Model', view.models, 'unknown'),
    breakdown('Week', [...view.weeks].reverse(), ''),
    view.failures.length > 0 &&
      panel('Latest failures', h('ul.rows', view.failures.map(failureRow))),
  ];
}

/** @param {import('../route.js').Route} route */
export function outcomesPage({ params }) {
  const days = offsetIn(params.days);
  const outcomes = query('outcomes', days ? { days } : {}, { family: 'outcomes', restMs: REST_MS });
  return [
    heading(
      'Outcomes',
      'What became of each request. It counts for the week in which it was made.',
    ),
    tabs(
      'Period',
      PERIODS.map((each) => [
        each ? `${each} days` : 'All',
        href('outcomes', { days: each || '' }),
        each === days,
      ]),
    ),
    slot('report', loaded(outcomes, report)),
  ];
}
