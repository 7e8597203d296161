// Charts by day or week. The library is loaded with the first of them.
import { el, h } from '../dom.js';

/**
 * @typedef {object} Plot
 * @property {'bar' | 'line'} type
 * @property {string[]} labels
 * @property {{label: string, values: (number | null)[], colour?: string}[]} series
 * @property {(value: number) => string} format
 */

/** @type {Map<HTMLCanvasElement, {chart: Chart, drawn: string}>} */
const charts = new Map();

// A canvas takes only colours that are worked out.
/** @param {HTMLElement} element @param {string} name */
function colourOf(element, name) {
  element.style.color = `var(--${name})`;
  return getComputedStyle(element).color;
}

/** @param {Plot} plot @param {string[]} colours for the text, the grid, then each series */
function configOf({ type, labels, series, format }, [text, grid, ...hues]) {
  const datasets = series.map(({ label, values }, at) => ({
    label,
    data: values,
    backgroundColor: hues[at],
    borderColor: hues[at],
    borderRadius: 2,
    borderWidth: type === 'line' ? 2 : 0,
    pointRadius: 2,
    spanGaps: true,
    maxBarThickness: 32,
  }));
  const stacked = type === 'bar';
  /** @param {{dataset: {label: string}, raw: number | null}} point */
  const label = ({ dataset, raw }) => ` ${dataset.label}: ${raw === null ? 'none' : format(raw)}`;
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: 'index', intersect: false },
    plugins: {
      legend: {
        display: series.length > 1,
        align: 'end',
        labels: { color: text, boxWidth: 10, boxHeight: 10 },
      },
      tooltip: { callbacks: { label } },
    },
    scales: {
      x: {
        stacked,
        grid: { display: false, borderColor: grid },
        ticks: { color: text, maxTicksLimit: 6, maxRotation: 0, autoSkipPadding: 20 },
      },
      y: {
        stacked,
        beginAtZero: true,
        grid: { color: grid, drawBorder: false },
        ticks: { color: text, maxTicksLimit: 5, callback: format },
      },
    },
  };
  return { type, data: { labels, datasets }, options };
}

/** @param {HTMLCanvasElement | null} canvas null when one has gone @param {Plot} plot */
async function draw(canvas, plot) {
  await import('../lib/chart.js');
  for (const [old, { chart }] of charts) {
    if (old.isConnected) continue;
    chart.destroy();
    charts.delete(old);
  }
  if (!canvas?.isConnected) return;
  Chart.defaults.font.family = getComputedStyle(canvas).fontFamily;
  const hues = plot.series.map(({ colour }, at) => colour ?? ['accent', 'second', 'soft'][at]);
  const colours = ['soft', 'line', ...hues].map((name) => colourOf(canvas, name));
  const drawn = JSON.stringify([plot, colours]);
  const known = charts.get(canvas);
  if (known?.drawn === drawn) return;
  const config = configOf(plot, colours);
  if (known) Object.assign(known.chart, { data: config.data, options: config.options }).update();
  charts.set(canvas, { chart: known?.chart ?? new Chart(canvas, config), drawn });
}

/** @param {string} title @param {Plot} plot */
export function chart(title, plot) {
  const hasData = plot.series.some(({ values }) => values.some((value) => value !== null));
  const ref = (/** @type {HTMLCanvasElement | null} */ canvas) => draw(canvas, plot);
  return el(
    'section.panel',
    { key: title },
    h('h2', title),
    h(
      '.chart',
      hasData
        ? el('canvas', { ref, role: 'img', 'aria-label': title })
        : h('p.faint', 'Nothing in this period.'),
    ),
  );
}
