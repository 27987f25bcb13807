// Real pods, through `troupe kube`.
import assert from 'node:assert/strict';
import { button, cells, link, pageTest, panel, row, shows, title } from './support/browser';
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

pageTest('what-if tries a manifest on the cluster', kube, async (page, cluster) => {
  await cluster.addNode('w1', 4);
  await cluster.addPod('first', 1, job('first'));
  await page.goto('#/application?id=first');
  await link(page, 'w1').waitFor();
  await link(page, 'What-if').click();
  const containers = [{ name: 'main', image: 'none', resources: { requests: { cpu: '1' } } }];
  const template = { metadata: { annotations: job('train') }, spec: { containers } };
  const manifest = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'train' },
    spec: { parallelism: 5, template },
  };
  await page.getByLabel('Manifest', { exact: true }).fill(JSON.stringify(manifest));
  await page.getByLabel('Namespace', { exact: true }).fill(cluster.namespace);
  await button(page, 'See what would happen').click();
  await shows(row(panel(page, 'Would start'), '3 pods'), 'train', 'Submitted', 'root.jobs', 'w1');
  await shows(row(panel(page, 'Would still wait'), '2 pods'), 'train', 'Submitted');
});

const shadow = { start: () => kubernetesCluster(queues, ['--shadow']) };

pageTest('a shadow lists the pods that it would start or reject', shadow, async (page, cluster) => {
  await cluster.addNode('s1', 4);
  await cluster.addPod('plain', 1, job('plain'));
  await cluster.addPod('typo', 1, job('typo', 'root.engineering'));
  await page.goto('./');
  await link(page, 'See where they differ').click();
  await shows(
    row(panel(page, 'Pods that Troupe would have started'), `${cluster.namespace}/plain`),
    's1',
    'Still holds',
  );
  await row(panel(page, 'Pods that only one of the two admits'), `${cluster.namespace}/typo`).waitFor();
});
