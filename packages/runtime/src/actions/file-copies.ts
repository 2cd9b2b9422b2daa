import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { Json } from '@reweave/engine';
import { mayHaveStandIn, replaceStandIns } from '../templates/file-path.ts';
import { eachText, mapJson } from '../values/json-values.ts';
import { holds } from '../values/references.ts';
import { unreadableFile } from './keep-file.ts';
import type { Answer, Step } from './step.ts';

const FOLDER = /^reweave-files-(\d+)-/;

async function remove(folder: string): Promise<void> {
  // A program may have left something there that cannot be removed, and its answer counts all the same.
  await rm(folder, { recursive: true, force: true }).catch(() => {});
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** Removes the copies of processes that were killed in the middle of a step. */
export async function removeLeftCopies(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = FOLDER.exec(name)?.[1];
    if (pid && isGone(Number(pid))) await remove(path.join(tmpdir(), name));
  }
}

let removingLeft: Promise<void> | undefined;

/** The files whose path a value holds, as `<hash>/<name>`. */
export function pathsIn(value: unknown): Set<string> {
  const wanted = new Set<string>();
  if (!holds(value, mayHaveStandIn)) return wanted;
  eachText(value, (text) =>
    replaceStandIns(text, (hash, name) => {
      wanted.add(`${hash}/${name}`);
      return '';
    }),
  );
  return wanted;
}

/** Does the work with true paths in `given`. They lead to copies that only this user can read, and that end with the work. */
export async function withFileCopies<Given extends Json>(
  { services: { files }, assignment: { runId } }: Step,
  given: Given,
  work: (given: Given) => Promise<Answer>,
): Promise<Answer> {
  const wanted = pathsIn(given);
  if (wanted.size === 0) return work(given);
  removingLeft ??= removeLeftCopies();
  await removingLeft;
  let folder = '';
  try {
    try {
      folder = await mkdtemp(path.join(tmpdir(), `reweave-files-${process.pid}-`));
      for (const relative of wanted) {
        const hash = path.dirname(relative);
        const file = await files.held(runId, { $file: hash });
        await mkdir(path.join(folder, hash), { recursive: true });
        await writeFile(path.join(folder, relative), files.chunks(file), { mode: 0o600 });
      }
    } catch (error) {
      return { failure: unreadableFile(error) };
    }
    const placed = (scalar: Json): Json =>
      typeof scalar === 'string' ? replaceStandIns(scalar, (hash, name) => path.join(folder, hash, name)) : scalar;
    return await work(mapJson(given, placed) as Given);
  } finally {
    if (folder) await remove(folder);
  }
}
