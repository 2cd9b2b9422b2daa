import type { Browser, BrowserContextOptions, Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import type { Served } from '../../support/index.ts';
import { launchChromium, openPage } from './browser.ts';

interface Visit extends BrowserContextOptions {
  /** An admin's by default. `null` arrives signed out. */
  token?: string | null;
  /** The browser's complaints that this test brings about on purpose. */
  expected?: RegExp;
}

/** One Chromium for a test file. Each visit fails its test if the page logs an error or asks another host for anything. */
export function useVisitors() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());

  return async function visit(
    served: Served,
    path: string,
    { token = served.token, expected, ...options }: Visit = {},
  ) {
    const page = await openPage(browser, served.url, token ?? undefined, options);
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on(
      'console',
      (message) => message.type() === 'error' && faults.push(`${message.text()} (${message.location().url})`),
    );
    page.on('request', (request) => {
      const { origin, protocol } = new URL(request.url());
      if (protocol !== 'data:' && origin !== new URL(served.url).origin) faults.push(`It asked for ${request.url()}`);
    });
    onTestFinished(async () => {
      const unexpected = faults.filter((fault) => !expected?.test(fault));
      await page.context().close();
      expect(unexpected).toEqual([]);
    });
    await page.goto(path);
    return page;
  };
}

/** Waits until this text shows within the element, and says what showed instead if it never does. */
export function shows(where: Locator, text: string | RegExp): Promise<void> {
  return expect
    .poll(async () => (await where.allInnerTexts()).join('\n').replace(/\s+/g, ' '), { interval: 100 })
    .toMatch(text);
}

export function counts(what: Locator, count: number): Promise<void> {
  return expect.poll(() => what.count(), { interval: 100 }).toBe(count);
}
