import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { expect, onTestFinished } from 'vitest';
import { loadSettings } from '../../settings/index.ts';
import { loadWorkflow } from '../../workflows/index.ts';

/** A folder with these files, removed after the test. Its path has a space and other scripts, as people's do. */
export function project(files = {}, env = {}) {
  const directory = realpathSync(mkdtempSync(path.join(tmpdir(), 'reweave проект ')));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const at = (name) => path.join(directory, name);
  const write = (name, content) => {
    mkdirSync(path.dirname(at(name)), { recursive: true });
    writeFileSync(
      at(name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
    return at(name);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const settings = () => loadSettings({ directory, env: { PATH: process.env.PATH, ...env } });
  const load = async (content, name = 'flow.yaml') => loadWorkflow(write(name, content), await settings());
  return { directory, at, write, settings, load };
}

/** The message of the refusal that the promise must end in, without the folders of its files. */
export async function refusal(promise) {
  const error = await promise.then(
    () => expect.unreachable('It was accepted.'),
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(ReweaveError);
  return error.message.replace(/^\/[^:]*\//gm, '');
}
