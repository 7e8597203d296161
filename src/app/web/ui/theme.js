import { redraw } from './screen.js';

const THEMES = ['system', 'light', 'dark'];

export const theme = () => localStorage.getItem('theme') ?? THEMES[0];

function apply() {
  document.documentElement.dataset.theme = theme();
}

export function adoptTheme() {
  apply();
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redraw);
}

export function nextTheme() {
  localStorage.setItem('theme', THEMES[(THEMES.indexOf(theme()) + 1) % THEMES.length]);
  apply();
  redraw();
}
