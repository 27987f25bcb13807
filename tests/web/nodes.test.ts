import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hostNames, shortened } from '../../runtime/web/src/pages/nodes/labels';
import { link, pageTest, panel, row, shows, title } from './support/browser';
import { emptyCluster } from './support/cluster';
import { gpus } from './support/shim';

const empty = { start: emptyCluster };

pageTest('free GPUs are found among 300 nodes', empty, async (page, { shim }) => {
  await shim.addApplication('train', 'root.research.speech');
  const free = new Map([
    [101, 1],
    [350, 4],
    [399, 8],
  ]);
  for (let index = 100; index < 400; index++) {
    const nodeID = `gpu-${index}`;
    await shim.addNode(nodeID, 8, { schedulableResource: gpus(8, 8), action: index < 399 ? 'CREATE' : 'CREATE_DRAIN' });
    shim.ask('train', `pod-${index}`, 1, { nodeID, resourcePerAlloc: gpus(8 - (free.get(index) ?? 0), 1) });
  }
  await page.goto('#/nodes?resource=nvidia.com/gpu');
  await shows(row(page, 'gpu-101'), '7 of 8');
  await page.waitForFunction(() => {
    const context = document.querySelector('canvas')?.getContext('2d');
    const [full, nearlyFull, fullAgain] = [20, 60, 100].map((x) => context?.getImageData(x, 20, 1, 1).data.join());
    return full === fullAgain && full !== nearlyFull;
  });

  const lists = async (...names: string[]) => {
    await shows(page.locator('.heading'), new RegExp(`Nodes${names.length} node`));
    await shows(page.locator('tbody'), ...names);
  };
  await page.getByLabel('Free room').selectOption('With free GPU');
  await lists('gpu-101', 'gpu-350');
  await page.getByLabel('At least').fill('2');
  await lists('gpu-350');
  await page.getByLabel('Free room').selectOption('With free CPU');
  await page.waitForURL(/free=vcore/);
  await shows(page.locator('.heading'), '299 nodes');
  await page.getByLabel('At least').fill('7.5');
  await shows(page.locator('main'), 'No node matches.');
  await page.goto('#/nodes');
  await shows(page.locator('.heading'), '300 nodes');
  await page.getByLabel('State').selectOption('Unschedulable');
  await lists('gpu-399');
});

pageTest('health says whose fault, when it was checked, and if the shim has gone', empty, async (page, { shim }) => {
  await shim.addNode('till', 2, { attributes: { 'si/node-partition': 'edge' } });
  shim.ask('', 'theirs', 3, { nodeID: 'till', partitionName: 'edge', allocationTags: { foreign: 'default' } });
  await page.goto('./');
  const health = panel(page, 'Health');
  await shows(health, /Healthy/, 'This partition, default: no fault', 'Another partition, edge: 1 fault');
  await shows(health, '"till" holds 1 vcore, 4Gi memory more', /Checked \ds ago/, 'The shim is connected');
  await link(health, 'See the node').click();
  await title(page, 'till').waitFor();
  await link(page, 'Overview').click();
  await shows(health, 'Unhealthy', 'This partition, edge: 1 fault');
  shim.disconnect();
  await shows(health, 'Disconnected', 'The shim is not connected');
});

test("the heat map's labels keep the part that differs", () => {
  const labels = (...names: string[]) => hostNames(names).map((name) => shortened(name, ({ length }) => length <= 12));
  assert.deepEqual(labels('ip-10-0-1-23.eu-west-1.compute.internal', '10.0.0.7'), ['ip-10-0-1-23', '10.0.0.7']);
  assert.deepEqual(labels('gke-prod-gpu-pool-1a2b3c4d-x7k2'), ['…2b3c4d-x7k2']);
  assert.deepEqual(labels('node.rack1', 'node.rack2'), ['node.rack1', 'node.rack2']);
});
