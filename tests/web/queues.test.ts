import assert from 'node:assert/strict';
import { cells, pageTest, panel, row, shows } from './support/browser';
import { clusterWith } from './support/cluster';
import { gpus } from './support/shim';

const limited = {
  start: () =>
    clusterWith(`[{name: hog}, {name: capped, resources: {max: {vcore: 2}}}, {name: single, maxapplications: 1}]`),
};

pageTest('a queue with no guarantee borrows, and limits are marked', limited, async (page, { shim }) => {
  await shim.addNode('n1', 8, { schedulableResource: gpus(8, 8) });
  await shim.addApplication('hog', 'root.hog');
  await shim.addApplication('over', 'root.capped');
  shim.ask('hog', 'hog-1', 1, { resourcePerAlloc: gpus(8, 1) });
  shim.ask('over', 'over-1', 3, { nodeID: 'n1' });
  for (const id of ['first', 'second']) {
    await shim.addApplication(id, 'root.single');
    shim.ask(id, `${id}-1`, 1);
  }
  await page.goto('#/queues?resource=nvidia.com/gpu');
  const tree = panel(page, 'Queue tree');
  await shows(panel(page, 'Who borrows').getByRole('row').nth(1), 'root.hog', '8 GPU');
  assert.deepEqual((await cells(row(tree, 'hog'))).slice(0, 6), ['hog', '', '8', '–', '8', '8']);
  await shows(row(tree, 'capped'), 'Over its maximum');
  await shows(row(tree, 'single'), 'Held at 1 application');
  assert.equal(await tree.locator('.pill').count(), 2);
});

pageTest('a queue at its maximum on a full cluster needs nodes too', limited, async (page, { shim }) => {
  await shim.addNode('n1', 2);
  await shim.addApplication('job', 'root.capped');
  shim.ask('job', 'job-1', 2, { nodeID: 'n1' });
  shim.ask('job', 'job-2', 1);
  await page.goto('#/application?id=job');
  await shows(panel(page, 'Why it waits'), 'Queue at its maximum', /What would help.*limit.*Also .*n1/);
});

const fair = {
  start: () =>
    clusterWith(`[{name: teams, properties: {fairshare.halfLife: 5s}, queues:
      [{name: heavy, properties: {fairshare.halfLife: 5s}}, {name: light}]}]`),
};

pageTest('fair share is shown for queues and users, and in a wait', fair, async (page, { shim }) => {
  await shim.addNode('n1', 4);
  await shim.addApplication('hog', 'root.teams.heavy');
  await shim.addApplication('newcomer', 'root.teams.light', { ugi: { user: 'bob' } });
  shim.ask('hog', 'hog-1', 4, { nodeID: 'n1' });
  shim.ask('hog', 'hog-2', 1);
  shim.ask('newcomer', 'newcomer-1', 1);
  await page.goto('#/queues');
  const queues = panel(page, 'Fair share of queues');
  await shows(row(queues, 'root.teams.heavy'), /heavy[1-9]\d*%50%5s/);
  assert.deepEqual(await cells(row(queues, 'root.teams.light')), ['root.teams.light', '0%', '50%', '', '5s']);
  await shows(row(panel(page, 'Fair share of users'), 'alice'), 'root.teams.heavy', /[1-9]\d*%/);
  await page.goto('#/application?id=hog');
  await shows(page.getByRole('article', { name: 'Fair share' }), 'root.teams.light has used less', 'the user alice');
});
