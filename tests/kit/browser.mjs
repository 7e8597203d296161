// One page of headless Chromium, driven by lines of JSON; see browser.py.
// Usage: node browser.mjs CHROMIUM PATIENCE_MS
import { createInterface } from 'node:readline';
import { chromium } from 'playwright-core';

const [executablePath, patience] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  timeout: Number(patience),
  args: [
    '--disable-gpu',
    '--disable-quic',
    '--no-proxy-server',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ],
});
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
page.setDefaultTimeout(Number(patience));

const seen = { faults: [], requests: [] };
page.on('pageerror', (error) => seen.faults.push(error.stack));
page.on('dialog', (dialog) => seen.faults.push(`a script opened a dialog: ${dialog.message()}`));
page.on('request', (request) => seen.requests.push(request.url()));
page.on('console', (message) => {
  const isRefusedRequest = message.text().startsWith('Failed to load resource');
  if (message.type() === 'error' && !isRefusedRequest) seen.faults.push(message.text());
});

async function perform({ on, method, args }) {
  if (on === 'seen') return seen[method];
  const target = { page, keyboard: page.keyboard }[on] ?? page.locator(on);
  const value = await target[method](...args);
  return method === 'screenshot' ? null : (value?.status?.() ?? value);
}

for await (const line of createInterface({ input: process.stdin })) {
  const answer = await perform(JSON.parse(line)).then(
    (value) => ({ value }),
    (error) => ({ error: error.message }),
  );
  console.log(JSON.stringify(answer));
}
await browser.close();
