import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { EXIT } from '../exit-codes.ts';
import { shipped } from '../installation.ts';
import type { Invocation } from '../invocation.ts';

const FILES = ['reweave.yaml', 'workflows/hello.yaml', 'workflows/hello.mjs', 'workflows/ask.yaml'];
const IGNORED = ['.reweave/', '.env'];

async function writeNew(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text, { flag: 'wx' });
}

/** Keeps data and keys out of git, and leaves what the file already says as it is. */
async function extendGitignore(path: string): Promise<void> {
  const text = existsSync(path) ? await readFile(path, 'utf8') : '';
  const present = text.split(/\r?\n/);
  const missing = IGNORED.filter((line) => !present.includes(line));
  if (missing.length > 0) await appendFile(path, `${present.at(-1) ? '\n' : ''}${missing.join('\n')}\n`);
}

export async function initCommand({ args: [directory = '.'], terminal }: Invocation): Promise<number> {
  const files = FILES.map((name) => join(directory, name));
  const taken = files.find((path) => existsSync(path));
  if (taken) {
    const fix = 'Name another folder, as in `reweave init my-project`.';
    throw new ReweaveError('CONFLICT', `${taken} is already there, so nothing was written. ${fix}`);
  }

  try {
    // Not copied, or the files of a read-only installation would come out read-only.
    for (const name of FILES)
      await writeNew(join(directory, name), await readFile(shipped(`examples/starter/${name}`), 'utf8'));
    await extendGitignore(join(directory, '.gitignore'));
  } catch (error) {
    await Promise.allSettled(files.map((path) => rm(path)));
    throw error;
  }

  terminal.result({ files }, [
    ...files.map((path) => `Wrote ${path}`),
    '',
    directory === '.' ? 'Next:' : `Next, in ${directory}:`,
    '  npx reweave run workflows/hello.yaml   runs it, and repairs the step that fails',
    '  npx reweave run workflows/ask.yaml     asks a model: one whose key is in .env, or else your Ollama',
    '  npx reweave serve                      serves the console and the API',
  ]);
  return EXIT.completed;
}
