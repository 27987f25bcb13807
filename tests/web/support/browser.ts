import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

function launch(): Promise<Browser> {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export interface Server {
  http: string;
  stop: () => Promise<void>;
}

interface Options<Running> {
  start: () => Promise<Running>;
  /** The console errors that the test provokes. */
  tolerate?: RegExp;
}

/** The page learns from this answer that it needs no Shadow tab. */
const notAShadow = /status of 404 .*\/troupe\/v1\/shadow\)$/;

/** A test with a server and a tab of its own. It fails on any console error, dialog or request to another origin. */
export function pageTest<Running extends Server>(
  name: string,
  { start, tolerate }: Options<Running>,
  body: (page: Page, server: Running) => Promise<void>,
): void {
  test(name, async (context) => {
    const server = await start();
    context.after(() => server.stop());
    const baseURL = `http://${server.http}/`;
    const page = await (await (browser ??= launch())).newPage({ baseURL, viewport: { width: 1440, height: 900 } });
    context.after(() => page.context().close());
    page.setDefaultTimeout(30_000);

    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
    page.on('request', (request) => request.url().startsWith(baseURL) || faults.push(`a request: ${request.url()}`));
    page.on('console', (message) => {
      const text = `${message.text()} (${message.location().url})`;
      if (message.type() === 'error' && !notAShadow.test(text) && !tolerate?.test(text)) faults.push(text);
    });
    try {
      await body(page, server);
    } catch (failure) {
      context.diagnostic([page.url(), ...faults, await page.locator('body').innerText()].join('\n'));
      throw failure;
    }
    assert.deepEqual(faults, []);
  });
}

export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const link = (scope: Page | Locator, name: string) => scope.getByRole('link', { name, exact: true }).first();
export const button = (scope: Page | Locator, name: string) => scope.getByRole('button', { name, exact: true });
export const title = (page: Page, name: string) => page.getByRole('heading', { level: 1, name, exact: true });

/** The row with a cell of exactly this text. */
export function row(scope: Page | Locator, text: string): Locator {
  const page = 'page' in scope ? scope.page() : scope;
  return scope.getByRole('row').filter({ has: page.getByText(text, { exact: true }) });
}

/** Waits until the element has all of these texts at once. */
export async function shows(element: Locator, ...texts: (string | RegExp)[]): Promise<void> {
  await texts
    .reduce((narrowed, hasText) => narrowed.filter({ hasText }), element)
    .first()
    .waitFor();
}

export const cells = async (tableRow: Locator) => {
  await tableRow.waitFor();
  return tableRow.getByRole('cell').allInnerTexts();
};

export const hasFocus = (element: Locator) => element.evaluate((target) => target === document.activeElement);
