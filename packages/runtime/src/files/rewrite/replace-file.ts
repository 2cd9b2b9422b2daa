import { chmod, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { ReweaveError } from '@reweave/engine';
import { messageOf } from '../wording.ts';

/** In one step, so that neither a crash nor a server that watches the file meets half of it. A link stays a link. */
export async function replaceFile(file: string, expected: string, text: string): Promise<void> {
  const target = await realpath(file);
  const draft = path.join(path.dirname(target), `.${path.basename(target)}.${process.pid}`);
  try {
    const { mode } = await stat(target);
    if ((mode & 0o222) === 0) throw new Error('it is read-only.');
    await writeFile(draft, text, { flag: 'wx', mode });
    await chmod(draft, mode);
    if ((await readFile(target, 'utf8')) !== expected) throw new Error('it has just been edited. Try again.');
    await rename(draft, target);
  } catch (error) {
    await rm(draft, { force: true });
    throw new ReweaveError('BAD_USER_INPUT', `${file} was not changed: ${messageOf(error)}`, { cause: error });
  }
}
