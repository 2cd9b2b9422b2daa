import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { findChromium } from '../../../scripts/chromium.mjs';

export function launchChromium(): Promise<Browser> {
  // biome-ignore lint/suspicious/noUndeclaredEnvVars: no cached task runs a browser
  return chromium.launch({ executablePath: process.env.CHROMIUM_PATH ?? findChromium() });
}

/** A page in a profile of its own, signed in with this token if there is one. */
export async function openPage(
  browser: Browser,
  url: string,
  token?: string,
  options: BrowserContextOptions = {},
): Promise<Page> {
  const context = await browser.newContext({
    baseURL: url,
    viewport: { width: 1440, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  context.setDefaultTimeout(30_000);
  if (token) {
    const response = await context.request.post('/session', {
      data: { token },
      headers: { origin: new URL(url).origin },
    });
    if (!response.ok()) throw new Error(`Signing in failed: ${await response.text()}`);
  }
  return context.newPage();
}

/** Waits until the page has its content, and no part of it is still loading. */
export async function settled(page: Page): Promise<void> {
  await page.waitForFunction(() => {
    const quiet =
      document.querySelector('h1') && !document.querySelector('[aria-busy=true]') && document.fonts.status === 'loaded';
    // One answer often leads to another question, so it has to stay that way for a moment.
    window.quietSince = quiet ? (window.quietSince ?? performance.now()) : undefined;
    return quiet && performance.now() - window.quietSince > 250;
  });
  await page.evaluate(() => {
    window.quietSince = undefined;
  });
}
