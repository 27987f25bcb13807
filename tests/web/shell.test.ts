import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { button, hasFocus, link, pageTest, panel, row, shows, title } from './support/browser';
import { busyCluster, emptyCluster } from './support/cluster';
import { startTroupe } from './support/troupe';

const busy = { start: busyCluster };
const empty = { start: emptyCluster };

const markup = '<img src=x onerror=alert(1)>"\'&amp;</td>';

pageTest('markup in a name or tag stays text', { ...empty, tolerate: /404/ }, async (page, { shim }) => {
  const [node, application, key, tag] = ['node', 'app', 'key', 'tag'].map((kind) => `${kind}${markup}`) as [
    string,
    string,
    string,
    string,
  ];
  await shim.addNode(node, 4, { attributes: { [tag]: markup } });
  await shim.addApplication(application, 'root.sandbox');
  shim.ask(application, key, 2, { nodeID: node, allocationTags: { [tag]: `<b>${markup}</b>` } });
  shim.ask(application, 'second', 2);
  const assertNoElements = async () => assert.equal(await page.locator('main img').count(), 0);

  const answer = await page.goto('./');
  assert.match(answer?.headers()['content-security-policy'] ?? '', /^default-src 'none'; script-src 'self';/);
  await shows(panel(page, 'Events'), application, key, node);
  await assertNoElements();
  await link(page, 'Applications').click();
  await page.getByRole('searchbox').fill(markup);
  await page.waitForURL(/search=%3Cimg/);
  await link(page, application).click();
  await title(page, application).waitFor();
  await link(panel(page, 'Why it waits'), application).waitFor();
  await page.locator('summary').click();
  await shows(panel(page, 'Allocations').getByRole('definition'), `<b>${markup}</b>`);
  assert.equal(await page.title(), `${application} · Troupe`);
  await assertNoElements();
  await link(page, node).click();
  await shows(panel(page, 'Attributes'), tag);
  await assertNoElements();
  await link(page, 'Nodes').click();
  await page.getByRole('application').focus();
  await shows(page.getByRole('status'), node);
  await assertNoElements();
  shim.removeApplication(application);
  await link(page, 'History').click();
  await link(page, application).click();
  await shows(panel(page, 'Pods'), key, node);
  await assertNoElements();
});

pageTest('any name has a URL of its own', empty, async (page, { shim }) => {
  const names = ['a/b', 'a%2Fb', '100%', '.', '..', '-', 'a b+c', 'x?y=1&z#w', 'größe 猫', '__proto__'];
  for (const [index, name] of names.entries()) {
    await shim.addNode(name, 1);
    await shim.addApplication(name, 'root.research.speech');
    shim.ask(name, `pod-${index}`, 1, { nodeID: name });
    shim.ask(name, `large-${index}`, 2);
  }
  for (const [index, name] of names.entries()) {
    await page.goto('#/applications');
    await link(page, name).click();
    await shows(panel(page, 'Why it waits'), 'Can never fit');
    await link(row(panel(page, 'Allocations'), `pod-${index}`), name).click();
    await shows(page.locator('.heading'), /Open|Full/, name);
    await row(panel(page, 'Allocations'), `pod-${index}`).waitFor();
    assert.equal(new URLSearchParams(new URL(page.url()).hash.split('?')[1]).get('id'), name);
  }
});

pageTest('unknown objects and pages are named as such', { ...empty, tolerate: /404/ }, async (page) => {
  for (const [fragment, heading] of [
    ['#/application?id=gone', 'No such application'],
    ['#/node?id=%zz', 'No such node'],
    ['#/queues?partition=moon', 'No such partition'],
    ['#/constructor', 'No such page'],
  ] as const) {
    await page.goto(fragment);
    await title(page, heading).waitFor();
  }
});

const unregistered = { start: () => startTroupe('serve'), tolerate: /net::ERR_/ };

pageTest('the page waits for a shim, and outlives the server', unregistered, async (page, first) => {
  await page.goto('#/nodes');
  await title(page, 'Waiting for a cluster').waitFor();
  await first.stop();
  await shows(page.getByRole('alert'), 'Troupe does not answer');

  const second = await emptyCluster(first.http);
  try {
    await second.shim.addNode('fresh', 1);
    await link(page, 'fresh').waitFor();
    assert.equal(await page.getByRole('alert').count(), 0);
  } finally {
    await second.stop();
  }
  await button(page, 'Offline').waitFor();
  assert.ok(await link(page, 'fresh').isVisible());
});

pageTest('updates keep the focus, the scroll position and typed text', empty, async (page, { shim }) => {
  for (let index = 10; index < 50; index++) await shim.addApplication(`job-${index}`, 'root.sandbox');
  await page.goto('#/applications?sort=waiting');
  await page.getByRole('searchbox').pressSequentially('job');
  await page.waitForURL(/search=job/);
  await link(page, 'job-25').focus();
  await page.evaluate(() => scrollTo(0, 100));

  shim.ask('job-25', 'pod', 1);
  await shows(page.getByRole('row').last(), 'job-25', 'Waiting');
  assert.equal(await page.evaluate(() => scrollY), 100);
  assert.ok(await hasFocus(link(page, 'job-25')));
  assert.equal(await page.getByRole('searchbox').inputValue(), 'job');
});

/** Counts the requests for the nodes that the page starts in 12 s of its own clock: six rounds, if nothing stops it. */
async function pollsInAWhile(page: Page): Promise<number> {
  let count = 0;
  const note = (request: { url: () => string }) => request.url().includes('/nodes') && count++;
  page.on('request', note);
  await page.clock.runFor(12_000);
  await page.evaluate(() => fetch('healthz'));
  page.off('request', note);
  return count;
}

pageTest('polling stops when hidden or paused, and does not pile up', empty, async (page, { shim }) => {
  const setHidden = (value: boolean) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, value);
  await page.clock.install();
  await page.goto('#/nodes');
  await shows(page.locator('main'), '0 nodes');
  await setHidden(true);
  await shim.addNode('n1', 1);
  assert.equal(await pollsInAWhile(page), 0);
  await setHidden(false);
  await link(page, 'n1').waitFor();

  await Promise.all([page.waitForResponse('**/nodes?*'), button(page, 'Live').click()]);
  await button(page, 'Paused').waitFor();
  await page.clock.runFor(200);
  assert.equal(await pollsInAWhile(page), 0);

  await page.route('**/nodes?*', () => undefined);
  await Promise.all([page.waitForRequest('**/nodes?*'), button(page, 'Paused').click()]);
  assert.equal(await pollsInAWhile(page), 0);
});

pageTest('the theme follows the system, until one is chosen', busy, async (page) => {
  const isDark = (dark: boolean) =>
    page.waitForFunction((wanted) => {
      const [red] = /\d+/.exec(getComputedStyle(document.body).backgroundColor) ?? [];
      return Number(red) < 128 === wanted && document.querySelector('h1') !== null;
    }, dark);
  await page.goto('./');
  await isDark(false);
  await page.emulateMedia({ colorScheme: 'dark' });
  await isDark(true);
  await button(page, 'Use the light theme').click();
  await page.reload();
  await isDark(false);
});

pageTest('the keyboard reaches the content, and a narrow window holds every page', busy, async (page) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto('#/nodes');
  await link(page, 'n1').waitFor();
  for (const key of ['Tab', 'Enter', 'Tab']) await page.keyboard.press(key);
  assert.ok(await hasFocus(page.getByRole('searchbox')));

  for (const [fragment, text] of [
    ['#/', 'Can never fit'],
    ['#/queues', 'vision'],
    ['#/applications', 'greedy'],
    ['#/application?id=greedy', 'Largest holders'],
    ['#/nodes', 'Heat map'],
    ['#/node?id=n1', 'rack-7'],
    ['#/application?id=stray', 'What happened'],
    ['#/history', 'greedy'],
    ['#/usage', 'Totals'],
  ] as const) {
    await page.goto(fragment);
    await shows(page.locator('main'), text);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), fragment);
  }
});
