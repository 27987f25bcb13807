import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { button, cells, link, pageTest, panel, row, shows, title } from './support/browser';
import { clusterWith, emptyCluster } from './support/cluster';
import { cores } from './support/shim';

const empty = { start: emptyCluster, tolerate: /404/ };
const speech = 'root.research.speech';
const placeholder = { placeholder: true, taskGroupName: 'workers' };

const contended = {
  start: () =>
    clusterWith(
      `[{name: adhoc}, {name: prod, resources: {guaranteed: {vcore: 4}}, properties: {preemption.delay: 1s}}]`,
    ),
  tolerate: /404/,
};

pageTest(
  'a run says which pods were preempted and for whom, and its events page',
  contended,
  async (page, { shim }) => {
    shim.confirmReleases();
    await shim.addNode('n1', 30);
    await shim.addApplication('cohorts', 'root.adhoc');
    const keys = Array.from({ length: 30 }, (_, index) => `cohorts-${index}`);
    for (const key of keys) shim.ask('cohorts', key, 1, { nodeID: 'n1' });
    await shim.addApplication('urgent', 'root.prod', { ugi: { user: 'bob' } });
    shim.ask('urgent', 'urgent-1', 2, { preemptionPolicy: { allowPreemptOther: true } });
    await page.goto('#/application?id=urgent');
    await row(panel(page, 'Allocations'), 'urgent-1').waitFor();
    await page.goto('#/application?id=cohorts');
    await shows(page.locator('main'), 'Running', 'were preempted', 'Allocations28');

    for (const key of keys) shim.release('cohorts', key);
    shim.removeApplication('urgent');
    await shows(page.locator('.heading'), 'Completed', '2 pods preempted');
    await shim.addApplication('urgent', 'root.prod', { ugi: { user: 'carol' } });
    await link(page, 'Applications').click();
    await shows(row(page, 'cohorts'), '2 pods preempted');
    await link(page, 'History').click();
    await shows(page.locator('.heading'), '3 runs');
    await page.getByLabel('Outcome').selectOption('Lost pods to preemption');
    await shows(page.locator('.heading'), '1 run');
    await link(page, 'cohorts').click();
    await button(panel(page, 'Pods'), 'Preempted').click();
    await panel(page, 'Pods').getByRole('row').nth(3).waitFor({ state: 'detached' });
    assert.equal(await panel(page, 'Pods').getByRole('row').filter({ hasText: 'Preempted for urgent' }).count(), 2);

    const events = panel(page, 'Events');
    await shows(events, 'cohorts has completed', 'The latest 50');
    for (let number = 2; !(await events.innerText()).includes('is submitted'); number++) {
      const newest = await events.getByRole('row').nth(1).elementHandle();
      await button(events, 'Older').click();
      await newest?.waitForElementState('hidden');
      await shows(events, `Page ${number}`);
    }
    assert.ok(await button(events, 'Older').isDisabled());
    await button(events, 'Newer').click();
    await events.getByText('is submitted').waitFor({ state: 'detached' });

    await shows(panel(page, 'Preemptions'), /cohorts-\d+, cohorts-\d+ were preempted .* for urgent-1 of urgent/);
    await link(panel(page, 'Preemptions'), 'urgent').click();
    await title(page, 'urgent').waitFor();
    await shows(panel(page, 'Details'), 'bob');
  },
);

pageTest('a failed run keeps its page when its ID is used again', empty, async (page, { shim }) => {
  shim.confirmReleases();
  await shim.addNode('n1', 1);
  const gang = { placeholderAsk: cores(2), gangSchedulingStyle: 'Hard', executionTimeoutMilliSeconds: 200 };
  await shim.addApplication('train', speech, gang);
  for (const key of ['ph-1', 'ph-2']) shim.ask('train', key, 1, placeholder);
  await page.goto('#/applications?show=failed');
  await row(page, 'train').waitFor();
  await shim.addApplication('train', speech, { ugi: { user: 'bob' } });
  for (let index = 0; index < 60; index++) shim.ask('train', `second-${index}`, 1);

  await page.goto('#/applications');
  await row(page, 'bob').waitFor();
  await link(row(page, 'alice'), 'train').click();
  await shows(panel(page, 'What happened'), 'It timed out and never ran');
  await shows(panel(page, 'Details'), 'alice');
  await shows(row(panel(page, 'Pods'), 'n1'), 'ph-1 placeholder', 'Timed out');
  await shows(panel(page, 'Events'), 'train has failed', 'submitted by alice');
  assert.doesNotMatch(await panel(page, 'Events').innerText(), /second-/);

  await panel(page, 'Other runs of this ID').getByRole('link', { name: /\d:\d/ }).click();
  await shows(panel(page, 'Details'), 'bob');
  await row(panel(page, 'Allocations'), 'second-0').waitFor();
});

pageTest('a gang has its real size, and says how each placeholder went', contended, async (page, { shim }) => {
  shim.confirmReleases();
  for (const node of ['n1', 'n2', 'n3', 'n4']) await shim.addNode(node, 1);
  await shim.addApplication('gang', 'root.adhoc', { placeholderAsk: cores(4) });
  for (const index of [1, 2, 3, 4]) shim.ask('gang', `ph-${index}`, 1, { ...placeholder, nodeID: `n${index}` });
  await page.goto('#/application?id=gang');
  const gang = panel(page, 'Gang');
  await shows(gang, '4 placed');
  shim.removeNode('n1');
  shim.release('gang', 'ph-2');
  await shows(gang, '2 placed', '2 gone');
  for (const key of ['ph-5', 'ph-6']) shim.ask('gang', key, 1, placeholder);
  await shows(gang, '3 placed', '1 without a node');
  assert.deepEqual((await cells(row(gang, 'workers'))).slice(2), ['4', '0', '1 lost with a node, 1 deleted']);

  await shim.addApplication('urgent', 'root.prod');
  shim.ask('urgent', 'urgent-1', 1, { preemptionPolicy: { allowPreemptOther: true } });
  await shows(gang, /\d preempted/);
  assert.doesNotMatch(await gang.innerText(), /timed out/);
});

pageTest('the timeline shows a wait between two spells of running', empty, async (page, { shim }) => {
  await shim.addNode('n1', 2);
  await shim.addApplication('job', speech);
  shim.ask('job', 'first', 1, { nodeID: 'n1' });
  shim.ask('job', 'second', 4);
  shim.release('job', 'first');
  await page.goto('#/application?id=job');
  await shows(panel(page, 'Timeline').getByRole('listitem').last(), 'Waiting');
  await sleep(2000);
  await shim.addNode('n2', 4);
  await shows(panel(page, 'Timeline'), /Waiting[\d:]{8}([2-9]|\d\d)sCan never fitRunning/);
});

pageTest('a gang that times out with no real pod never ran', empty, async (page, { shim }) => {
  shim.confirmReleases();
  await shim.addNode('n1', 2);
  await shim.addApplication('hollow', speech, { placeholderAsk: cores(2), executionTimeoutMilliSeconds: 200 });
  for (const key of ['ph-1', 'ph-2']) shim.ask('hollow', key, 1, placeholder);
  await page.goto('#/applications');
  await shows(row(page, 'hollow'), 'Timed out, never ran');
  await link(page, 'hollow').click();
  await shows(panel(page, 'Timeline'), /Reserving.*Timed out, never ran/);
  assert.doesNotMatch(await panel(page, 'Timeline').innerText(), /Running|Completed/);
  await shows(panel(page, 'Details'), 'StartedNever');
  await shows(panel(page, 'Gang'), '2 timed out');
});

pageTest('a removed application keeps its record, and shows only its own events', empty, async (page, { shim }) => {
  await shim.addNode('n1', 4);
  await shim.addApplication('etl', speech);
  await shim.addApplication('other', 'root.sandbox');
  shim.ask('other', 'etl', 4);
  shim.ask('etl', 'etl-1', 1);
  await page.goto('#/application?id=other');
  await shows(panel(page, 'Events'), /limit for queue root.sandbox/);
  await page.goto('#/application?id=etl');
  await shows(panel(page, 'Events'), 'etl-1 is allocated');
  assert.doesNotMatch(await panel(page, 'Events').innerText(), /sandbox|4 vcore/);

  shim.removeApplication('etl');
  await shows(panel(page, 'What happened'), 'It was removed after running');
  await shows(row(panel(page, 'Pods'), 'etl-1'), 'n1', '1 CPU');
});
