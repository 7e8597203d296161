// The half of a session that is not in the cookie.
const NAME = 'session-key';

export function adoptSignIn() {
  const key = document.querySelector(`meta[name="${NAME}"]`)?.getAttribute('content');
  if (key) localStorage.setItem(NAME, key);
  if (location.pathname !== '/') history.replaceState(null, '', `/${location.hash}`);
}

export const sessionHeaders = () => ({ 'x-session-key': localStorage.getItem(NAME) ?? '' });

export async function signOut() {
  const headers = sessionHeaders();
  localStorage.removeItem(NAME);
  await fetch('/logout', { method: 'POST', headers }).catch(() => undefined);
  location.assign('/');
}
