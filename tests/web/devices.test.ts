// A gRPC shim cannot publish devices, so these tests add them to the server's answers.
import assert from 'node:assert/strict';
import type { ApplicationDetail, Device } from '../../runtime/web/src/api/types';
import { button, cells, link, pageTest, panel, row, shows, title } from './support/browser';
import { busyCluster } from './support/cluster';

const devices = Array.from(
  { length: 17 },
  (_, index): Device => ({
    nodeID: 'n1',
    pool: 'gpu.io/n1',
    name: `gpu-${index}`,
    description: 'H100, 80Gi',
    state: index === 0 ? 'held' : 'free',
    attributes: { index, model: '<b>H100</b>' },
    capacity: { memory: '80Gi' },
    taints: [],
    claims: index === 0 ? [{ claim: 'ml/gpu', pods: [{ pod: 'train-1', applicationID: 'train' }] }] : [],
  }),
);

pageTest('a node shows its devices, and who holds them', { start: busyCluster }, async (page) => {
  await page.route('**/devices?node=n1&*', (route) => {
    const query = new URL(route.request().url()).searchParams;
    const items = devices.slice(Number(query.get('offset'))).slice(0, Number(query.get('limit')));
    return route.fulfill({ json: { total: devices.length, items } });
  });
  await page.goto('./#/node?id=n1');
  const list = panel(page, 'Devices');
  await shows(row(list, 'gpu-0'), 'Held', 'H100, 80Gi', 'gpu.io/n1', 'train-1 of train', 'claim ml/gpu');
  await list.getByText('gpu-0', { exact: true }).click();
  await row(list, 'gpu-0').getByText('<b>H100</b>').waitFor();
  await button(list, 'Next').click();
  await shows(row(list, 'gpu-16'), 'Free');
  await button(list, 'Previous').click();
  await link(list, 'train').click();
  await title(page, 'train').waitFor();

  const answer = page.waitForResponse('**/devices?node=n2&*');
  await page.goto('./#/node?id=n2');
  assert.deepEqual(await (await answer).json(), { total: 0, items: [] });
  await list.waitFor({ state: 'detached' });
});

pageTest("an application shows its pods' devices", { start: busyCluster }, async (page) => {
  await page.route(/\/application\/train(\?|$)/, async (route) => {
    const json = (await (await route.fetch()).json()) as ApplicationDetail;
    const held = ['gpu-0', 'gpu-1'].map((name) => ({ pool: 'gpu.io/n1', name, claim: 'ml/gpu' }));
    for (const pod of json.allocationList.items) if (pod.key === 'train-1') pod.devices = held;
    await route.fulfill({ json });
  });
  await page.goto('./#/application?id=train');
  const pods = panel(page, 'Allocations');
  assert.equal((await cells(row(pods, 'train-1')))[3], 'gpu-0, gpu-1');
  assert.equal((await cells(row(pods, 'train-2')))[3], '–');
  await page.unrouteAll({ behavior: 'ignoreErrors' });
});
