import assert from 'node:assert/strict';
import { button, cells, link, pageTest, panel, row, shows, title } from './support/browser';
import { busyCluster } from './support/cluster';
import { startTroupe } from './support/troupe';

const busy = { start: busyCluster };

pageTest('the overview sums up, and leads to the applications that wait', busy, async (page) => {
  await page.goto('./');
  await shows(page.getByRole('group', { name: 'CPU' }), '42%', '10 of 24');
  await shows(page.getByRole('group', { name: 'Memory' }), '40 GiB of 96 GiB');
  await shows(panel(page, 'Allocated by Troupe'), 'CPU 42%');
  await shows(panel(page, 'Applications that wait'), 'Waiting 3');
  await shows(panel(page, 'Throughput per second'), /Allocations \d/);
  await shows(panel(page, 'Health'), /Healthy/, 'no fault');
  await shows(panel(page, 'Events'), 'ph-3');
  assert.deepEqual(await cells(row(page, 'Can never fit')), ['Can never fit', '2', '2', '']);

  await link(page, 'Queue at its maximum').click();
  await shows(page.locator('main'), '1 result', 'greedy');
});

pageTest('the queue tree shows limits and borrowing, and folds', busy, async (page) => {
  await page.goto('./');
  await link(page, 'Queues').click();
  const tree = panel(page, 'Queue tree');
  await shows(row(panel(page, 'Who borrows'), 'root.research.vision'), '2 CPU');
  assert.deepEqual(await cells(row(tree, 'vision')), ['vision', '', '6', '4', '24', '2', '–', '1', '–']);
  assert.deepEqual(await cells(row(tree, 'sandbox')), ['sandbox', '', '2', '–', '3', '2', '2', '1', '1']);
  const bar = row(tree, 'vision').getByRole('img', { name: '6 CPU of at most 24 CPU' });
  const widths = await bar.locator('.fill').evaluateAll((fills) => fills.map((fill) => parseInt(fill.style.width)));
  assert.deepEqual(widths, [16, 8, 0]);

  await button(page, 'Memory').click();
  await shows(row(tree, 'vision'), '24 GiB');
  await button(page, 'Queues in root.research').click();
  await row(tree, 'vision').waitFor({ state: 'detached' });
  await page.getByRole('searchbox').fill('SPEE');
  await row(tree, 'speech').waitFor();
  assert.deepEqual(await tree.locator('.name').allInnerTexts(), ['root', 'research', 'speech']);
  await link(tree, 'research').click();
  await shows(page.locator('main'), '3 results');
});

pageTest('applications are searched, filtered, sorted and paged', busy, async (page, { shim }) => {
  for (let index = 10; index < 70; index++) await shim.addApplication(`idle-${index}`, 'root.sandbox');
  const main = page.locator('main');
  await page.goto('./');
  await link(page, 'Applications').click();
  await shows(main, '1–50 of 65');
  await button(page, 'Application').click();
  await shows(page.getByRole('row').nth(1), 'gang', 'Reserving');
  await button(page, 'Next').click();
  await shows(page.getByRole('row').nth(15), 'train', 'Running', '6 CPU · 24 GiB');
  await page.reload();
  await shows(main, '51–65 of 65');

  await page.keyboard.press('/');
  await page.keyboard.type('IDLE-2');
  await shows(main, '10 results');
  await page.getByRole('searchbox').clear();
  await shows(main, '65 results');
  await page.getByLabel('Status').selectOption('With waiting asks');
  await shows(main, '3 results');
  await page.getByLabel('Queue', { exact: true }).selectOption('root.research');
  await shows(main, '2 results');
  await shows(row(page, 'huge'), 'Waiting', 'Can never fit');
  await page.getByLabel('Status').selectOption('Failed');
  await shows(main, 'No application matches.');
});

pageTest('an application says why it waits, until it does not', busy, async (page, { shim }) => {
  await page.goto('#/applications');
  await link(page, 'greedy').click();
  const why = panel(page, 'Why it waits');
  await shows(why, 'Number 1 of 1 waiting in root.sandbox', 'limit for queue root.sandbox is 3', 'What would help');
  await shows(why.getByRole('list', { name: 'Largest holders' }), 'greedy');
  await shows(why, 'no running-time limit', 'It does not preempt');
  await shows(row(panel(page, 'Waiting asks'), 'greedy-2'), 'Queue at its maximum');
  await shows(row(panel(page, 'Allocations'), 'greedy-1'), 'n2', '2 CPU · 8 GiB');
  await shows(panel(page, 'Events'), 'greedy-1');

  shim.release('greedy', 'greedy-1');
  await row(panel(page, 'Allocations'), 'greedy-2').waitFor();
  assert.equal(await why.count(), 0);
  shim.release('greedy', 'greedy-2');
  await shows(panel(page, 'Timeline'), /Running.*Completing.*Completed/);
  await shows(panel(page, 'Details'), 'Ended', 'bob');
});

pageTest('nodes are counted by obstacle, and a rejection has its cause', busy, async (page, { shim }) => {
  await shim.addApplication('wide', 'root.research.speech');
  shim.ask('wide', 'wide-1', 8);
  await page.goto('#/application?id=wide');
  await shows(page.getByRole('list', { name: 'Nodes by obstacle' }), 'Drained1');
  await page.goto('#/application?id=stray');
  await shows(panel(page, 'What happened'), 'It was rejected', 'queue');
});

pageTest('an application with nothing allocated does not read as running', busy, async (page, { shim }) => {
  shim.release('greedy', 'greedy-2');
  shim.ask('greedy', 'greedy-3', 64);
  shim.release('greedy', 'greedy-1');
  await page.goto('#/application?id=greedy');
  await shows(page.locator('.heading'), 'Waiting');
  await shows(panel(page, 'Timeline').getByRole('listitem').last(), 'Waiting');
  await link(page, 'Applications').click();
  assert.equal((await cells(row(page, 'greedy').filter({ hasText: 'bob' })))[1], 'Waiting');
});

pageTest('a gang shows its progress', busy, async (page, { shim }) => {
  await page.goto('#/application?id=gang');
  await shows(panel(page, 'Gang'), '2 placed', '1 without a node', /Times out in 1[45]m/);
  shim.ask('gang', 'worker-1', 1, { taskGroupName: 'workers' });
  await shows(panel(page, 'Gang'), '1 swapping');
  const [placeholder = ''] = await cells(row(panel(page, 'Allocations'), 'Replacing'));
  shim.release('gang', placeholder, 'PLACEHOLDER_REPLACED');
  await shows(panel(page, 'Gang'), '1 replaced by real pods', '1 placed');
});

pageTest('a gang that loses a member reads as degraded, and its held room as no pod', busy, async (page, { shim }) => {
  await shim.addNode('n4', 2);
  await shim.addApplication('ring', 'root.research.speech', { tags: { 'troupe/minMembers': '2' } });
  for (const key of ['ring-1', 'ring-2']) shim.ask('ring', key, 1, { nodeID: 'n4' });
  await page.goto('#/application?id=ring');
  await shows(panel(page, 'Details'), '2 of 2');
  shim.release('ring', 'ring-2');
  await shows(page.locator('.heading'), 'Degraded', '1 of 2');
  await shows(row(panel(page, 'Held for lost members'), 'n4'), '1 CPU · 4 GiB', /\d+s/);
  assert.equal(await row(panel(page, 'Allocations'), 'n4').count(), 1);

  await link(panel(page, 'Held for lost members'), 'n4').click();
  await shows(row(panel(page, 'Held for lost members'), 'ring'), '1 CPU · 4 GiB');
  assert.equal(await row(panel(page, 'Allocations'), 'ring').count(), 1);

  await link(page, 'Applications').click();
  await page.getByLabel('Status').selectOption('Degraded');
  await shows(page.locator('main'), '1 result');
  await shows(row(page, 'ring'), 'Degraded', '1 of 2');
});

pageTest('the heat map works by mouse and keyboard, and leads to a node', busy, async (page) => {
  await page.goto('./');
  await link(page, 'Nodes').click();
  await shows(row(page, 'n1'), '6 of 8');
  await shows(row(page, 'n3'), 'Unschedulable', 'drained');
  const map = page.getByRole('application');
  await map.hover({ position: { x: 20, y: 20 } });
  await shows(page.getByRole('status'), 'n1', 'CPU 6 of 8');
  const reds = await map.evaluate((canvas: HTMLCanvasElement) =>
    [50, 155, 260].map((x) => canvas.getContext('2d')?.getImageData(x, 3, 1, 1).data[0] ?? 0),
  );
  assert.deepEqual(
    reds,
    [...new Set(reds)].sort((a, b) => a - b),
    'a fuller node is darker',
  );

  await map.click({ position: { x: 20, y: 20 } });
  await title(page, 'n1').waitFor();
  await shows(page.getByRole('group', { name: 'CPU' }), '75%');
  await shows(panel(page, 'Attributes'), 'rack-7');
  await shows(panel(page, 'Events'), 'train-3');
  await page.goBack();
  await map.focus();
  await page.keyboard.press('ArrowRight');
  await shows(page.getByRole('status'), 'n2');
  await page.keyboard.press('Enter');
  await link(row(panel(page, 'Allocations'), 'ph-1'), 'gang').click();
  await title(page, 'gang').waitFor();
});

pageTest('the chosen partition stays from page to page', busy, async (page) => {
  await page.goto('#/application?id=train');
  await page.getByLabel('Partition').selectOption('edge');
  await shows(page.locator('main'), 'No application matches.');
  await link(page, 'Queues').click();
  await link(page, 'shops').waitFor();
  await link(page, 'Nodes').click();
  await shows(page.locator('main'), 'This partition has no nodes.');
});

pageTest('the demo fills every page', { start: () => startTroupe('demo'), tolerate: /404/ }, async (page) => {
  await page.goto('./');
  await panel(page, 'Why work waits').getByRole('row').nth(1).waitFor();
  await link(page, 'Queues').click();
  await panel(page, 'Who borrows').getByRole('row').nth(1).waitFor();
  await link(page, 'Applications').click();
  await row(page, 'Running').getByRole('link').first().click();
  await shows(panel(page, 'Timeline'), 'Running');
  await link(page, 'History').click();
  await shows(row(page, 'spark-cohorts-1'), 'analyst');
  await link(page, 'Usage').click();
  await shows(panel(page, 'Totals'), 'root.data.adhoc');
  await link(page, 'Nodes').click();
  await row(page, 'Open').getByRole('link').first().click();
  await shows(page.getByRole('group', { name: 'CPU' }), /\d%/);
});
