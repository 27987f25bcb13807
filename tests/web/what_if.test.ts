import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import type { Forecast } from '../../runtime/web/src/api/what_if_types';
import { button, cells, link, pageTest, panel, row, shows, title } from './support/browser';
import { busyCluster } from './support/cluster';

const busy = { start: busyCluster };
const refusing = { ...busy, tolerate: /status of 4\d\d/ };

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const ask = (page: Page) => button(page, 'See what would happen').click();

async function choose(page: Page, panelName: string, name: string, buffer: Buffer): Promise<void> {
  const chooser = page.waitForEvent('filechooser');
  await button(panel(page, panelName), 'Choose a file').click();
  await (await chooser).setFiles({ name, mimeType: 'application/yaml', buffer });
}

/** Answers in the scheduler's place, and returns the questions as they come. */
async function answerWith(page: Page, lists: Partial<Forecast>): Promise<unknown[]> {
  const { started = [], evicted = [], waiting = [], failed = [] } = lists;
  const totals = { started: started.length, evicted: evicted.length, waiting: waiting.length, failed: failed.length };
  const json = { time: Date.now() * 1e6, withinSeconds: 360, started, evicted, waiting, failed, totals, notes: [] };
  const questions: unknown[] = [];
  await page.route('**/troupe/v1/what-if', (route) => {
    questions.push(route.request().postDataJSON());
    return route.fulfill({ json: { ...json, ...lists } });
  });
  return questions;
}

pageTest('a quota is tried from the configuration in force, and nothing changes', refusing, async (page) => {
  await page.goto('./');
  await link(page, 'What-if').click();
  await button(page, 'Start from the one in force').click();
  await button(page, 'Go back to the one in force').waitFor();
  const config = field(page, 'Queue configuration');
  const inForce = await config.inputValue();
  await ask(page);
  await shows(panel(page, 'Answer'), 'Nothing was changed', 'no running pod ends');
  await row(panel(page, 'Would still wait'), 'greedy-2').waitFor();

  await config.fill(inForce.replace(/vcore: "?3"?/, 'vcore: lots'));
  await shows(panel(page, 'Answer'), 'The form has changed');
  await ask(page);
  await shows(page.getByRole('alert'), 'lots');

  await config.fill(inForce.replace(/vcore: "?3"?/, 'vcore: 4'));
  await ask(page);
  await link(row(panel(page, 'Would start'), 'greedy-2'), 'greedy').click();
  await shows(panel(page, 'Why it waits'), 'root.sandbox');
  await page.goBack();
  await row(panel(page, 'Would start'), 'greedy-2').waitFor();
  assert.match(await config.inputValue(), /vcore: 4/);
});

pageTest('nodes are picked by name, to drain or to copy', refusing, async (page) => {
  await page.goto('#/what-if');
  await button(page, 'Drain a node').click();
  await page.keyboard.type('1');
  await page.locator('option[value=n2]').waitFor({ state: 'detached' });
  await page.locator('option[value=n1]').waitFor({ state: 'attached' });
  await field(page, 'Node to drain').fill('nowhere');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('alert'), 'nowhere');

  await field(page, 'Node to drain').fill('n1');
  await button(page, 'Add nodes').click();
  await field(page, 'Node to copy').fill('n2');
  await ask(page);
  await shows(row(panel(page, 'Would be evicted'), 'train'), '3 pods', 'n1');
  await button(page, 'Remove').first().click();
  await ask(page);
  await panel(page, 'Would be evicted').waitFor({ state: 'detached' });
});

pageTest('a file is read as Windows saves it, and one that cannot be used is named', busy, async (page) => {
  const questions = await answerWith(page, {});
  const manifest = 'kind: Pod\r\nmetadata: {name: größe}\r\n';
  const utf16 = Buffer.from(`\ufeff${manifest}`, 'utf16le');
  await page.goto('#/what-if?partition=edge');
  for (const bytes of [Buffer.from(`\ufeff${manifest}`), utf16, Buffer.from(utf16).swap16()]) {
    await field(page, 'Manifest').fill('');
    await choose(page, 'Submit work', 'job.yaml', bytes);
    await field(page, 'Namespace').fill('ml');
    assert.equal(await field(page, 'Manifest').inputValue(), manifest.replaceAll('\r', ''));
  }
  for (const [bytes, cause] of [
    [Buffer.alloc(0), 'is empty'],
    [Buffer.from([0x1f, 0x8b, 8, 0]), 'is not text'],
    [Buffer.alloc(2 ** 23 + 1, 'a'), 'limit of 8 MiB'],
  ] as const) {
    await choose(page, 'Submit work', 'odd.yaml', bytes);
    await shows(page.getByRole('alert'), 'odd.yaml', cause);
  }
  await field(page, 'User').fill(' alice ');
  await field(page, 'Look ahead').fill('10m');
  await ask(page);
  await shows(panel(page, 'Answer'), 'Nothing was changed');
  assert.deepEqual(questions, [
    { partition: 'edge', drain: [], addNodes: [], submit: [manifest], namespace: 'ml', user: 'alice', within: '10m' },
  ]);
});

pageTest("an application's pods share a row for each outcome, and all text stays text", busy, async (page) => {
  const markup = '<img src=x onerror=alert(1)>';
  const pod = (application: string, index: number) => ({
    pod: `ml/${application}-${index}`,
    application,
    queue: 'root.ml',
  });
  const victim = { node: 'n1', afterSeconds: 30, why: markup, for: pod('big', 0) };
  await answerWith(page, {
    started: Array.from({ length: 1000 }, (_, index) => ({
      ...pod('big', index),
      node: `n${index % 50}`,
      afterSeconds: index < 990 ? 0 : index - 960,
      submitted: true,
    })),
    evicted: [
      { ...pod('etl', 0), ...victim, replacement: { node: 'n2', afterSeconds: 60 } },
      { ...pod('etl', 1), ...victim, replacement: { why: 'No node has room.' } },
      { ...pod('etl', 2), ...victim },
    ],
    waiting: Array.from({ length: 30 }, (_, index) => ({ ...pod(`job${index}`, 0), why: markup })),
    totals: { started: 1200, evicted: 3, waiting: 30, failed: 0 },
    notes: [`A note ${markup}`],
  });
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto('#/what-if');
  await title(page, 'What-if').waitFor();
  await ask(page);

  const started = panel(page, 'Would start');
  await shows(started, '1,000 of 1,200 pods are listed');
  assert.deepEqual(await cells(row(started, '990 pods')), [
    'big Submitted',
    'root.ml',
    '990 pods',
    'at once',
    'n0 and 49 more',
  ]);
  await shows(row(started, '10 pods'), 'after 30s to 39s');
  await started.getByText('10 pods', { exact: true }).click();
  await started.getByText('ml/big-999 on n49').waitFor();

  const evicted = panel(page, 'Would be evicted');
  await shows(row(evicted, 'ml/etl-0'), markup, 'For ml/big-0', 'Starts on n2 after 1m');
  await shows(row(evicted, 'ml/etl-1'), 'Waits: No node has room.');
  await shows(row(evicted, 'ml/etl-2'), 'no controller');
  await button(panel(page, 'Would still wait'), 'Next').click();
  await shows(row(page, 'job29'), markup);
  await shows(panel(page, 'Answer'), `A note ${markup}`);
  assert.equal(await panel(page, 'Would fail').count(), 0);
  assert.equal(await page.locator('main img').count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
});
