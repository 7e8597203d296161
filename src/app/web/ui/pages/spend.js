import { query } from '../data.js';
import { el, h, slot } from '../dom.js';
import { compact, counted, dayName, duration, number, roughly, tokens, usd } from '../format.js';
import { chart } from '../parts/chart.js';
import { empty, heading, loaded, offsetIn, panel, stat, tabs } from '../parts/common.js';
import { href, hrefOf } from '../route.js';

const PERIODS = [7, 30, 90];
const REST_MS = 5000;
const UNITS = [
  { name: 'ms', size: 1 },
  { name: 's', size: 1e3 },
  { name: 'min', size: 60e3 },
  { name: 'h', size: 3600e3 },
];

/** @typedef {import('../parts/chart.js').Plot} Plot */
/**
 * @typedef {{of: (spend: Spend) => number, format: (value: number) => string, name: string}} Measure
 */

/** @type {Measure} */
const COST = { of: (spend) => spend.usd, format: usd, name: 'Cost' };
/** @type {Measure} */
const TOKENS = { of: tokens, format: compact, name: 'Tokens' };

/** @param {Day[]} days @param {(spend: Spend) => number} of */
const total = (days, of) =>
  days.reduce((sum, day) => sum + of(day.routers) + of(day.workers) + of(day.watchdog), 0);

/** @param {Spend} spend */
const estimated = (spend) => spend.estimated;

/** @param {Day[]} days @param {Measure} measure */
const figure = (days, { of, format }) => roughly(total(days, estimated), format(total(days, of)));

/** @param {Day[]} days */
function estimates(days) {
  const count = total(days, estimated);
  return slot(
    'estimates',
    count > 0 &&
      h(
        'p.faint',
        `≈ marks figures that include estimates. The provider stated no usage for ${counted(count, 'request')}, such as one whose reply broke off.`,
      ),
  );
}

/** @param {Views['spend']} view @param {Measure} measure */
function figures({ days, acknowledgement_ms, result_ms }, measure) {
  const caps = query('budget', {}, { restMs: REST_MS }).value;
  const today = days.slice(-1);
  const cached =
    total(days, (spend) => spend.cached_tokens) / (total(days, (spend) => spend.input_tokens) || 1);
  const [{ routers, workers, watchdog }] = today;
  // The Watchdog has a cap of its own.
  const capped = watchdog.requests ? ', without the Watchdog' : '';
  const used = caps?.daily_usd
    ? `${usd(routers.usd + workers.usd)} of ${usd(caps.daily_usd)} a day${capped}`
    : caps &&
      `${compact(routers.weighted_tokens + workers.weighted_tokens)} of ${compact(caps.daily_tokens)} weighted tokens${capped}`;
  return el(
    '.stats',
    { key: 'stats' },
    stat(`${measure.name} today`, figure(today, measure), used),
    stat(
      `${measure.name} in ${days.length} days`,
      figure(days, measure),
      `${number(total(days, (spend) => spend.requests))} requests, ${Math.round(100 * cached)}% cached`,
    ),
    stat('Acknowledged in', duration(acknowledgement_ms), 'the median, until it was delivered'),
    stat('Result in', duration(result_ms), 'the median, until it was delivered'),
  );
}

/**
 * Times in the unit that suits the longest, so that the axis gets round steps.
 * @param {Plot['series']} series
 */
function inOneUnit(series) {
  const longest = Math.max(...series.flatMap(({ values }) => values.map((ms) => ms ?? 0)));
  const { name, size } = UNITS.findLast((unit) => longest >= 2 * unit.size) ?? UNITS[0];
  return {
    series: series.map(({ label, values }) => ({
      label,
      values: values.map((ms) => ms && ms / size),
    })),
    format: (/** @type {number} */ value) => `${+value.toFixed(1)} ${name}`,
  };
}

/** @param {Day[]} days @param {Measure} measure */
function charts(days, measure) {
  const labels = days.map(({ day }) => dayName(day));
  /** @param {(spend: Spend) => number | null} of */
  const byRole = (of) => [
    { label: 'Workers', values: days.map((day) => of(day.workers)) },
    { label: 'Routers', values: days.map((day) => of(day.routers)) },
    { label: 'Watchdog', values: days.map((day) => of(day.watchdog)) },
  ];
  /** @param {string} title @param {Plot['series']} series */
  const times = (title, series) => chart(title, { type: 'line', labels, ...inOneUnit(series) });
  return el(
    '.pair',
    { key: 'charts' },
    chart(`${measure.name} by day`, {
      type: 'bar',
      labels,
      series: byRole(measure.of),
      format: measure.format,
    }),
    times(
      'Mean time of a model request',
      byRole((spend) => (spend.model_ms ? spend.model_ms / spend.requests : null)),
    ),
    times('From request to acknowledgement', [
      { label: 'Median', values: days.map((day) => day.acknowledgement_ms) },
    ]),
    times('From request to result', [
      { label: 'Median', values: days.map((day) => day.result_ms) },
    ]),
  );
}

/** @param {string} title @param {Spender[]} spenders @param {Measure} measure */
function ranking(title, spenders, measure) {
  const most = Math.max(...spenders.map(({ spend }) => measure.of(spend))) || 1;
  return panel(
    title,
    spenders.length === 0 && h('p.faint', 'Nothing in this period.'),
    h(
      'ul.ranking',
      spenders.map(({ id, name, spend }) =>
        el(
          'li',
          { key: id ?? name },
          id ? el('a.gist.item', { href: hrefOf(id) }, name) : h('span.gist', name || 'none'),
          h('span', roughly(spend.estimated, measure.format(measure.of(spend)))),
          el('progress', { value: measure.of(spend) / most, 'aria-hidden': 'true' }),
        ),
      ),
    ),
  );
}

/** @param {Views['spend']} view */
function report(view) {
  if (total(view.days, (spend) => spend.requests) === 0) {
    return empty(
      'Nothing spent',
      'Tokens, cost and waiting times appear here after the first model request.',
    );
  }
  // Without prices in the config every cost is zero.
  const measure = total(view.days, COST.of) > 0 ? COST : TOKENS;
  return [
    figures(view, measure),
    estimates(view.days),
    charts(view.days, measure),
    el(
      '.trio',
      { key: 'rankings' },
      ranking('Top repositories', view.repositories, measure),
      ranking('Top requesters', view.requesters, measure),
      ranking('Top tickets', view.tickets, measure),
    ),
  ];
}

/** @param {import('../route.js').Route} route */
export function spendPage({ params }) {
  const days = offsetIn(params.days) || 30;
  return [
    heading('Spend', 'What the models cost, and how long people wait. Days are in UTC.'),
    tabs(
      'Period',
      PERIODS.map((each) => [`${each} days`, href('spend', { days: each }), each === days]),
    ),
    slot('report', loaded(query('spend', { days }, { family: 'spend', restMs: REST_MS }), report)),
  ];
}
