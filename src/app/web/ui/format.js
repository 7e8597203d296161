// Numbers and times as people read them.

const whole = new Intl.NumberFormat('en');
const short = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const days = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** @param {string} day such as "2027-01-02" */
export const dayName = (day) => days.format(new Date(day));

/** @param {number} value */
export const number = (value) => whole.format(value);

/** @param {number} value */
export const compact = (value) => short.format(value);

/** @param {number} value */
export const usd = (value) => (value > 0 && value < 0.005 ? '<$0.01' : dollars.format(value));

/** @param {number} estimated how many of its requests are estimates @param {string} figure */
export const roughly = (estimated, figure) => (estimated > 0 ? `≈ ${figure}` : figure);

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} count */
export function bytes(count) {
  if (count < 1000) return `${count} B`;
  return count < 1e6 ? `${(count / 1e3).toFixed(1)} kB` : `${(count / 1e6).toFixed(2)} MB`;
}

/** @param {number | null} ms */
export function duration(ms) {
  if (ms === null) return '–';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 90e3) return `${+(ms / 1000).toFixed(1)} s`;
  return ms < 5400e3 ? `${+(ms / 60e3).toFixed(1)} min` : `${+(ms / 3600e3).toFixed(1)} h`;
}

/** @param {string} time */
export function relative(time) {
  const ms = Date.now() - Date.parse(time);
  const minutes = Math.floor(Math.abs(ms) / 60e3);
  if (minutes < 1) return ms < -2000 ? 'in a moment' : 'just now';
  const span =
    minutes < 60
      ? `${minutes}m`
      : minutes < 2880
        ? `${Math.floor(minutes / 60)}h`
        : `${Math.floor(minutes / 1440)}d`;
  return ms < 0 ? `in ${span}` : `${span} ago`;
}

/** A name from the API, such as "issue_opened". @param {string} name */
export const words = (name) => name.replaceAll('_', ' ');

/** @param {Spend} spend */
export const tokens = (spend) => spend.input_tokens + spend.output_tokens;
