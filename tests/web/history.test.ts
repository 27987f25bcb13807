import assert from 'node:assert/strict';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { RunList, Usage, UsageSeries } from '../../runtime/web/src/api/history_types';
import { button, cells, link, pageTest, panel, row, shows } from './support/browser';
import { busyCluster, clusterWith } from './support/cluster';

const busy = { start: busyCluster };

pageTest('the history lists, filters and pages runs, and says since when', busy, async (page, { shim }) => {
  for (let index = 10; index < 60; index++) await shim.addApplication(`idle-${index}`, 'root.sandbox');
  const main = page.locator('main');
  await page.goto('./');
  await link(page, 'History').click();
  await shows(main, '1–50 of 55', /counts since \d.*A restart forgets it/);
  await button(page, 'Next').click();
  await shows(row(page, 'train'), 'Active', 'root.research.vision');
  await link(page, 'bob').click();
  await shows(main, '1 run', 'greedy');
  await page.getByLabel('User', { exact: true }).selectOption('Any user');
  await shows(main, '55 runs');
  await page.getByLabel('Queue', { exact: true }).selectOption('root.research');
  await shows(main, '3 runs');
  await page.getByRole('searchbox').fill('HUG');
  await shows(main, '1 run', 'huge');
  await page.goto('#/history?outcome=rejected');
  await link(page, 'stray').click();
  await shows(panel(page, 'What happened'), 'It was rejected');
});

pageTest('the history shows a loss, an error and a capped total', { ...busy, tolerate: /503/ }, async (page) => {
  await page.clock.install();
  await page.route('**/runs?*', async (route) => {
    const json = (await (await route.fetch()).json()) as RunList;
    const history = { ...json.history, lost: 1200, error: 'the disk is <b>full</b>' };
    await route.fulfill({ json: { ...json, total: 10_000, more: true, history } });
  });
  await page.goto('#/history');
  await shows(page.locator('main'), 'Over 10,000 runs', '1,200 records could not be stored', 'the disk is <b>full</b>');
  await page.route('**/runs?*', (route) => route.fulfill({ status: 503, json: { message: 'no database' } }));
  await page.clock.fastForward(80_000);
  await shows(page.locator('main'), 'out of date: no database', 'greedy');
});

/** Its database hangs up on every connection. */
async function clusterWithoutDatabase() {
  const database = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(database.unref(), 'listening');
  const url = `postgres://troupe@127.0.0.1:${(database.address() as AddressInfo).port}/troupe`;
  return clusterWith('[{name: a}]', ['--history', url]);
}

const broken = { start: clusterWithoutDatabase, tolerate: /503/ };

pageTest("an application's page works while the database is down", broken, async (page, { shim }) => {
  await shim.addNode('n1', 2);
  await shim.addApplication('job', 'root.a');
  shim.ask('job', 'job-1', 1);
  await page.goto('#/application?id=job');
  await row(panel(page, 'Allocations'), 'job-1').waitFor();
  await shows(panel(page, 'States'), 'Started', 'not available');
  shim.release('job', 'job-1');
  await shows(page.locator('.heading'), 'Completed');
  for (const section of ['History', 'Usage']) {
    await link(page, section).click();
    await shows(page.locator('main'), section, "the history's store cannot be read");
  }
});

pageTest('usage is shown by queue and by user, and leads to the runs', busy, async (page) => {
  await page.goto('./');
  await shows(page.getByRole('group', { name: 'CPU' }), '10 of 24');
  await link(page, 'Usage').click();
  const totals = panel(page, 'Totals');
  await shows(totals.getByRole('row').nth(1), 'root.research.vision');
  await shows(panel(page, 'CPU in use'), 'root.research.vision', 'root.sandbox', 'The mean of each minute');
  await shows(page.getByRole('note'), 'A restart forgets it');
  await button(page, 'By user').click();
  await shows(totals.getByRole('row').nth(2), 'bob');
  await button(page, 'Memory').click();
  await shows(panel(page, 'Memory in use, in GiB'), 'alice');
  await link(totals, 'bob').click();
  await shows(page.locator('main'), '1 run', 'greedy');
});

pageTest('usage reads in hours, and a step that has just begun shows no dip', busy, async (page) => {
  const [start, step] = [1_800_000_000e9, 3600e9];
  const span = { since: start, until: start + 1.5 * step, history: { store: 'sqlite', since: 1e18, lost: 0 } };
  const coreHours = (hours: number) => hours * 3600 * 1000;
  const usage: Usage = {
    ...span,
    items: [
      { queue: 'root.a', seconds: { vcore: coreHours(3), memory: 12 * 3600 * 2 ** 30 } },
      { queue: 'root.b', seconds: { vcore: coreHours(9), 'nvidia.com/gpu': 1800 } },
    ],
  };
  const items = [{ queue: 'root.b', seconds: [6, 3].map(coreHours) }];
  const series: UsageSeries = { ...span, start, step, items, others: [2, 1].map(coreHours) };
  await page.route('**/usage?*', (route) => route.fulfill({ json: usage }));
  await page.route('**/usage/series?*', (route) => route.fulfill({ json: series }));
  await page.goto('#/usage');
  assert.deepEqual(await cells(page.getByRole('row').nth(1)), ['root.b', '9', '75%', '–', '0.5']);
  assert.deepEqual(await cells(page.getByRole('row').nth(2)), ['root.a', '3', '25%', '12', '–']);
  await shows(panel(page, 'CPU in use'), 'root.b 6', 'All others 2');
  await shows(panel(page, 'CPU hours so far'), 'root.b 9', 'All others 3');
});
