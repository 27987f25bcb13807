// Real pods, through `troupe kube`.
import assert from 'node:assert/strict';
import { cells, link, pageTest, panel, row, shows, title } from './support/browser';
import { kubernetesCluster, yunikorn } from './support/kubernetes';

const queues = `[{name: jobs, properties: {gang.placement: whole}},
  {name: engineering, queues: [{name: data-platform, queues: [{name: nightly-batch-eu}, {name: nightly-batch-us}]}]}]`;
const kube = { start: () => kubernetesCluster(queues), tolerate: /404/ };

const job = (id: string, queue = 'root.jobs') => ({ [`${yunikorn}app-id`]: id, [`${yunikorn}queue`]: queue });

pageTest("the overview counts other schedulers' pods, and no cordoned node as free", kube, async (page, cluster) => {
  await cluster.addNode('n1', 12);
  await cluster.addNode('n2', 3, { unschedulable: true });
  await cluster.addPod('theirs', 10, {}, { schedulerName: 'default-scheduler', nodeName: 'n1' });
  await cluster.addPod('ours', 2, job('ours'));
  await page.goto('./');
  const tile = page.getByRole('group', { name: 'CPU' });
  await shows(tile, '80%', '12 of 15, 0 free', '10 by other schedulers', '3 unschedulable');
  const widths = await tile.locator('.fill').evaluateAll((fills) => fills.map((fill) => parseInt(fill.style.width)));
  assert.deepEqual(widths, [13, 66, 20]);
  await shows(panel(page, 'Health'), 'The shim is connected');
});

pageTest('a gang that is larger than the cluster can never fit', kube, async (page, cluster) => {
  await cluster.addNode('z1', 4);
  await cluster.addPod('driver', 1, {
    ...job('six'),
    [`${yunikorn}task-groups`]: JSON.stringify([{ name: 'workers', minMember: 6, minResource: { cpu: '1' } }]),
    [`${yunikorn}task-group-name`]: 'workers',
  });
  await page.goto('#/application?id=six');
  const why = panel(page, 'Why it waits');
  await shows(why, 'Can never fit', /6 vcore in all, but the cluster has 4/);
  assert.doesNotMatch(await why.innerText(), /Free 1/);
});

pageTest('long names can be told apart, and a pod is found by its name', kube, async (page, cluster) => {
  const node = 'ip-10-120-14-201.eu-central-1.compute.internal';
  const spark = 'spark-8f3a1c0e5b7d4e2f9a6c1b0d3e5f7a9';
  await cluster.addNode(node, 8);
  for (const region of ['eu', 'us']) {
    await cluster.addPod(`report-${region}-driver`, 1, {
      ...job(spark + region, `root.engineering.data-platform.nightly-batch-${region}`),
      [`${yunikorn}user.info`]: JSON.stringify({ user: `system:serviceaccount:data-platform:spark-${region}` }),
    });
  }
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    for (const [fragment, ...texts] of [
      ['#/applications', `${spark}us`, 'sa:data-platform:spark-us', 'nightly-batch-us'],
      ['#/history', `${spark}us`],
      ['#/queues', 'nightly-batch-us'],
      [`#/application?id=${spark}eu`, node],
      [`#/node?id=${node}`, `${spark}us`],
      ['#/nodes', node],
      ['#/', 'Checked', `${spark}us`],
    ] as const) {
      await page.goto(fragment);
      await shows(page.locator('main'), ...texts);
      const cut = await page
        .locator('td:has(.name)')
        .evaluateAll((all) =>
          all.filter((cell) => cell.scrollWidth > cell.clientWidth).map((cell) => cell.textContent),
        );
      assert.deepEqual(cut, [], fragment);
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), fragment);
    }
  }

  await link(page, 'Applications').click();
  await page.getByRole('searchbox').fill('us-driver');
  const found = panel(page, 'Pods with that name');
  await shows(found, `${cluster.namespace}/report-us-driver`, 'Running', node);
  assert.equal(await found.getByRole('row').count(), 2);
  await link(found, `${spark}us`).click();
  await title(page, `${spark}us`).waitFor();
  await cluster.finishPod('report-us-driver');
  await shows(panel(page, 'What happened'), 'It completed after running');
  assert.deepEqual((await cells(row(panel(page, 'Pods'), node))).slice(1, 3), ['Ended', node]);

  await page.goto('#/usage?by=namespace');
  await shows(row(panel(page, 'Totals'), cluster.namespace), '100%');
});
