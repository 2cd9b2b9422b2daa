import { gzipSync } from 'node:zlib';
import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Project, type Served } from '../support/index.ts';
import { LISTS, type Screen, screensOf, show } from './support/screens.ts';
import { shows, useVisitors } from './support/visitors.ts';

const MOST_SCRIPT_BYTES = 400_000;
const SWEEP_TIMEOUT_MS = 600_000;

const project = new Project();
const visit = useVisitors();
let demo: Served;
let screens: Record<string, Screen>;

beforeAll(async () => {
  demo = await project.demo();
  screens = await screensOf(demo);
}, SWEEP_TIMEOUT_MS);
afterAll(() => project.close());

async function violationsOf(page: Page): Promise<string[]> {
  const found = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'], rules: { 'target-size': { enabled: true } } })
      .analyze();
    const grave = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    found.push(
      ...grave.flatMap(({ id, nodes }) =>
        nodes
          .slice(0, 3)
          .map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html.slice(0, 200)} ${failureSummary}`),
      ),
    );
  }
  return found;
}

/** Counts the script that each page loads, as it would be if it were all gzipped. */
function weighScripts(page: Page): () => Promise<number> {
  const sizes = new Map<string, number>();
  const sizeOf = async (url: string) =>
    sizes.get(url) ?? sizes.set(url, gzipSync(await (await fetch(url)).arrayBuffer()).length).get(url);
  return async () => {
    const urls = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    const each = await Promise.all(
      [...new Set(urls)].filter((url) => new URL(url).pathname.endsWith('.js')).map(sizeOf),
    );
    return each.reduce((total, size) => total + size);
  };
}

test(
  'every screen passes axe in both themes, fits a phone, and keeps to its script budget',
  async () => {
    const page = await visit(demo, '/');
    const scriptBytes = weighScripts(page);
    for (const [name, screen] of Object.entries(screens)) {
      await page.setViewportSize({ width: 1440, height: 900 });
      await show(page, screen);
      expect.soft(await violationsOf(page), name).toEqual([]);
      // The budget is for a page's first load. A dialog may fetch more when it is opened.
      if (name !== 'explorer' && !screen.press) expect.soft(await scriptBytes(), name).toBeLessThan(MOST_SCRIPT_BYTES);
      await page.setViewportSize({ width: 390, height: 844 });
      await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: name }).toBe(390);
    }
  },
  SWEEP_TIMEOUT_MS,
);

test('so do the sign-in form, the palette, and a console with nothing in it', async () => {
  const empty = await project.serve();
  const signedOut = await visit(empty, '/', { token: null });
  await signedOut.getByLabel('Token').waitFor();
  expect(await violationsOf(signedOut)).toEqual([]);

  const page = await visit(empty, '/');
  await show(page, LISTS.overview);
  await shows(page.getByRole('main'), 'Nothing has run yet');
  expect(await page.getByRole('region', { name: 'Demo' }).count()).toBe(0);
  expect(await violationsOf(page)).toEqual([]);
  await show(page, { path: '/run/?id=unknown', press: /^Go to/ });
  expect(await violationsOf(page)).toEqual([]);
});

test("the demo's control breaks and mends a provider", async () => {
  const page = await visit(demo, '/breakers/');
  const broken = async () =>
    (await demo.ask('{ demo { providers { name broken } } }')).demo.providers.filter((each) => each.broken);
  await page.getByRole('button', { name: 'Break google' }).click();
  await expect.poll(broken).toEqual([{ name: 'google', broken: true }]);
  await page.getByRole('button', { name: 'Mend google' }).click();
  await expect.poll(broken).toEqual([]);
});
