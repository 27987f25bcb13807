// With made-up reports. kubernetes.test.ts has a real shadow.
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import type { ShadowReport } from '../../runtime/web/src/api/shadow';
import { link, pageTest, panel, row, shows, title } from './support/browser';
import { emptyCluster } from './support/cluster';

const empty = { start: emptyCluster };
const since = Date.now() * 1e6;
const banner = (page: Page) => page.getByRole('note', { name: 'Shadow mode' });
const tile = (page: Page, name: string) => page.getByRole('group', { name, exact: true });

async function report(page: Page, fields: Partial<ShadowReport>): Promise<void> {
  const json = { since, looked: since, scheduler: '', schedulerProblem: '', pods: 12, differences: [], totals: {} };
  await page.route('**/troupe/v1/shadow', (route) => route.fulfill({ json: { ...json, ...fields } }));
}

pageTest('a scheduler that is in charge has no Shadow tab and no banner', empty, async (page) => {
  await page.goto('#/shadow');
  await title(page, 'Not a shadow').waitFor();
  assert.equal(await link(page, 'Shadow').count(), 0);
  assert.equal(await banner(page).count(), 0);
});

pageTest('a shadow says so on every view, and says what it does not compare', empty, async (page) => {
  await report(page, { looked: 0 });
  for (const fragment of ['#/', '#/what-if', '#/nodes']) {
    await page.goto(fragment);
    await shows(banner(page), 'schedules nothing');
  }
  await link(page, 'Shadow').click();
  await shows(page.locator('main'), 'has not looked', '--shadow-of URL');

  await report(page, { scheduler: 'http://old:9080', schedulerProblem: 'connection refused' });
  await shows(page.locator('main'), 'http://old:9080 cannot be read: connection refused', 'No difference', '12 pods');
  await shows(tile(page, 'Usage'), 'Not compared');
  await report(page, { scheduler: 'http://old:9080' });
  await shows(tile(page, 'Usage'), '0', 'None');
});

pageTest('differences are listed by kind, with those that hold first, as text', empty, async (page) => {
  const markup = '<img src=x onerror=alert(1)>';
  await report(page, {
    differences: [
      { kind: 'start', subject: 'ml/early', text: 'It waited.', since, until: since },
      { kind: 'start', subject: 'ml/late', text: 'It waits.', since },
      { kind: 'setting', subject: `map${markup}`, text: markup, since },
    ],
    totals: { start: 1500, setting: 1 },
  });
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto('#/shadow');
  const starts = panel(page, 'Pods that Troupe would have started');
  await shows(starts, '2 of 1,500 are listed');
  await shows(starts.getByRole('row').nth(1), 'ml/late', 'Still holds');
  assert.doesNotMatch(await row(starts, 'ml/early').innerText(), /Still holds/);
  await shows(row(page, `map${markup}`), markup);
  await shows(tile(page, 'Settings'), '1 now');
  assert.equal(await page.locator('main img').count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
