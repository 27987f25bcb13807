import assert from 'node:assert/strict';
import { button, link, pageTest, panel, row, shows, title } from './support/browser';
import { busyCluster } from './support/cluster';
import { startProxy } from './support/proxy';

const busy = { start: busyCluster };

async function proxiedCluster() {
  const troupe = await busyCluster();
  const proxy = await startProxy(troupe.http);
  return { troupe, http: proxy.http, stop: () => troupe.stop().then(() => proxy.close()) };
}

const proxied = { start: proxiedCluster, tolerate: /502/ };

pageTest("a proxy's 502 leaves the last data, below a banner", proxied, async (page, { troupe }) => {
  await page.goto('#/applications');
  await row(page, 'train').waitFor();
  await troupe.stop();
  await page.waitForResponse((response) => response.url().includes('/applications') && response.status() === 502);
  await shows(page.getByRole('alert'), 'Troupe does not answer');
  await button(page, 'Offline').waitFor();
  await shows(row(page, 'train'), 'Running');
});

pageTest('a paused page shows one moment, also in another view', busy, async (page, { shim }) => {
  await page.goto('#/nodes');
  await link(page, 'n1').waitFor();
  await Promise.all([page.waitForResponse('**/v1/partitions'), button(page, 'Live').click()]);
  await shows(page.locator('.banner'), /Paused. This view is of \d/);
  await shim.addNode('n4', 8);
  await link(page, 'Overview').click();
  // These two come from the page's frame and from the view.
  await shows(page.getByRole('group', { name: 'Nodes' }), 'Nodes4');
  await shows(page.getByRole('group', { name: 'CPU' }), '10 of 32');
  await button(page, 'Paused').waitFor();
});

pageTest('Back returns to the same place, and a link to the top', busy, async (page, { shim }) => {
  for (let index = 10; index < 60; index++) await shim.addApplication(`job-${index}`, 'root.sandbox');
  await page.setViewportSize({ width: 1280, height: 400 });
  await page.goto('#/applications');
  await link(page, 'job-12').scrollIntoViewIfNeeded();
  const top = await page.evaluate(() => scrollY);
  assert.ok(top > 1000);
  await link(page, 'job-12').click();
  await title(page, 'job-12').waitFor();
  await shows(panel(page, 'Events'), 'submitted');
  await page.waitForFunction(() => scrollY === 0);
  await page.goBack();
  await page.waitForFunction((wanted) => scrollY === wanted, top);
});
