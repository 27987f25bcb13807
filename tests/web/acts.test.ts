import { execFileSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { pageTest, panel, row, shows } from './support/browser';
import { clusterWith } from './support/cluster';

const start = () => clusterWith('[{name: open}, {name: frozen, properties: {queue.held: true}}]');

pageTest('the page says what is held or promoted, and by whom', { start }, async (page, { shim, grpc }) => {
  await shim.addApplication('train', 'root.open');
  shim.ask('train', 'worker', 1);
  for (const act of ['hold', 'promote'])
    execFileSync(process.env.TROUPE ?? 'build/troupe', [act, 'train', '--grpc', grpc]);
  const { username } = userInfo();

  await page.goto('#/applications');
  await shows(row(page, 'train'), 'Held', 'Promoted');
  await page.goto('#/application?id=train');
  await shows(panel(page, 'Details'), `Held by${username}`, `Promoted by${username}`);
  await shows(page.getByRole('main'), `It is held by ${username}.`);
  await page.goto('#/queues');
  await shows(row(page, 'frozen'), 'Held');
});
