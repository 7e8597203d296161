// The address after "#" holds all that says which page is shown.

export function currentRoute() {
  const [path, search] = location.hash.replace(/^#\/?/, '').split('?');
  const [page = '', id = '', tab = ''] = path.split('/');
  return { path, page, id, tab, params: Object.fromEntries(new URLSearchParams(search)) };
}

/** @typedef {ReturnType<typeof currentRoute>} Route */

/** @param {string} path @param {Arguments} [params] empty ones are left out */
export function href(path, params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== '');
  const search = new URLSearchParams(
    given.map(([name, value]) => [name, String(value)]),
  ).toString();
  return `#/${path}${search && '?'}${search}`;
}

/** This page, with some parameters changed. @param {Arguments} changes */
export function here(changes) {
  const { path, params } = currentRoute();
  return href(path, { ...params, ...changes });
}

/** The page of any object. @param {string} id */
export function hrefOf(id) {
  const page = { tk: 'ticket', ss: 'session', jb: 'job' }[id.slice(0, 2)] ?? 'object';
  return href(`${page}/${encodeURIComponent(id)}`);
}

/** @param {string} text */
export const isId = (text) => /^(tk|tg|th|rp|jb|mm|sc|ss|ms|ef|br)[1-9]\d*$/.test(text);
