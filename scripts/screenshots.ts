// Regenerates the README's screenshots from the built demo: `npx tsx scripts/screenshots.ts`.
import { fileURLToPath } from 'node:url';
import { launchChromium, openPage } from '../test/browser/support/browser.ts';
import { screensOf, show } from '../test/browser/support/screens.ts';
import { Project } from '../test/support/index.ts';

const IMAGES = [
  { file: 'run.png', screen: 'graph', colorScheme: 'light' },
  { file: 'inbox.png', screen: 'inbox', colorScheme: 'dark' },
] as const;

const project = new Project();
const browser = await launchChromium();
try {
  const demo = await project.demo();
  const screens = await screensOf(demo);
  for (const { file, screen, colorScheme } of IMAGES) {
    const page = await openPage(browser, demo.url, demo.token, { colorScheme, deviceScaleFactor: 1.5 });
    await show(page, screens[screen]);
    await page.screenshot({ path: fileURLToPath(new URL(`../docs/images/${file}`, import.meta.url)) });
  }
} finally {
  await browser.close();
  await project.close();
}
