import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PNG } from '../files/support.ts';
import { useStage } from './support/stage.ts';
import { counts, shows, useVisitors } from './support/visitors.ts';

const nodes = { copy: { run: ['cat', '{{ input.scan | path }}'] } };
const input = { type: 'object', required: ['scan'], properties: { scan: { type: 'object', required: ['$file'] } } };
const stage = useStage({ typed: { input, nodes }, free: { nodes } }, { settings: { limits: { fileBytes: '1KiB' } } });
const visit = useVisitors();

async function choose(page, button: string, name: string, buffer: Buffer): Promise<void> {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    page.getByRole('button', { name: button }).click(),
  ]);
  await chooser.setFiles({ name, buffer, mimeType: 'application/octet-stream' });
}

test('an image is uploaded in the start form, and has a preview and a download in its run', async () => {
  const page = await visit(stage.served, '/runs/?start=typed', { expected: /413/ });
  await choose(page, 'Choose a file', 'large.png', Buffer.alloc(2000));
  await shows(page.getByRole('dialog').getByRole('alert'), /over the limit of 1 KiB/);
  await choose(page, 'Choose a file', 'scan.png', PNG);
  await page.getByRole('button', { name: 'Remove scan.png' }).waitFor();
  await page.getByRole('button', { name: 'Start', exact: true }).click();

  await page.waitForURL(/\/run\//);
  const preview = page.getByRole('img', { name: 'Preview of File' });
  await preview.scrollIntoViewIfNeeded();
  await expect.poll(() => preview.evaluate((image) => image.naturalWidth)).toBe(1);
  const [download] = await Promise.all([page.waitForEvent('download'), preview.click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path())]).toEqual([
    expect.stringMatching(/\.png$/),
    PNG,
  ]);
});

test('a workflow with no schema takes a file under any key', async () => {
  const page = await visit(stage.served, '/runs/?start=free');
  await page.getByLabel("A file's key").fill('scan');
  await choose(page, 'Attach a file', 'notes.txt', Buffer.from('Hello from a file.'));
  await page.getByRole('link', { name: /^Download notes.txt/ }).waitFor();
  await page.getByRole('button', { name: 'Start', exact: true }).click();
  await shows(page.getByRole('main'), /Hello from a file\./);
});

test('an upload that ends while the JSON is half typed is kept', async () => {
  const page = await visit(stage.served, '/runs/?start=free');
  const held = new Promise((resolve) => page.route(/\/files(\?|$)/, resolve));
  await choose(page, 'Attach a file', 'notes.txt', Buffer.from('Late.'));
  const spinner = page.getByRole('dialog').locator('.lucide-loader-circle');
  await counts(spinner, 1);
  const json = page.getByRole('textbox', { name: 'Input' });
  await json.fill('{ "n": ');
  await Promise.all([page.waitForResponse(/\/files/), (await held).continue()]);
  await counts(spinner, 0);
  await json.fill('{ "n": 1 }');
  await page.getByRole('link', { name: /^Download notes.txt/ }).waitFor();
  expect(JSON.parse(await json.inputValue())).toMatchObject({ n: 1, file: { name: 'notes.txt' } });
});
