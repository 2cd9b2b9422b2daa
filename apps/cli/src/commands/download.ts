import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import { type FileValue, type Json, ReweaveError, type RunRecords } from '@reweave/engine';
import { Files, fileNameOf, filesIn, runView, shown } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { readRun } from '../read-run.ts';

function sourceOf(run: RunRecords, from: string | undefined): Json | undefined {
  if (from === undefined) return runView(run).output;
  const node = run.nodes.find(({ spec }) => spec.id === from);
  if (node) return node.output;
  if (from === 'input') return runView(run).input;
  throw new ReweaveError('NOT_FOUND', `The run has no node "${from}". "reweave show" lists its nodes.`);
}

/** A file's name comes from outside, so it replaces nothing, and is never that of a hidden file. */
async function save(files: Files, file: FileValue, folder: string, number = 1): Promise<string> {
  const { name, ext } = path.parse(fileNameOf(file).replace(/^\./, '_'));
  const target = path.join(folder, `${name}${number > 1 ? `-${number}` : ''}${ext}`);
  const handle = await open(target, 'wx').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw new ReweaveError('BAD_USER_INPUT', `Cannot write ${target}: ${error.code}.`);
  });
  if (!handle) return save(files, file, folder, number + 1);
  try {
    for await (const chunk of files.chunks(file)) await handle.appendFile(chunk);
    return target;
  } catch (error) {
    await rm(target);
    throw error;
  } finally {
    await handle.close();
  }
}

export async function download({ args, options, terminal }: Invocation<{ to: string }>): Promise<number> {
  const [runId = '', from] = args;
  const { limits } = await settingsOf(options);
  const saved = await withExistingStore(options, async (store) => {
    const files = new Files(store.database, limits);
    const claims = filesIn(shown(sourceOf(await readRun(store, runId), from)));
    const held = (await files.findEach(runId, claims)).filter((file) => file !== undefined);
    if (held.length === 0)
      throw new ReweaveError(
        'NOT_FOUND',
        from ? `There is no file in ${from}.` : "There is no file in the run's output. Name a node, or input.",
      );
    await mkdir(options.to, { recursive: true });
    const written: (FileValue & { path: string })[] = [];
    for (const file of new Map(held.map((each) => [each.$file + each.name, each])).values())
      written.push({ ...file, path: await save(files, file, options.to) });
    return written;
  });
  terminal.result(
    { files: saved },
    saved.map((file) => `Wrote ${file.path}`),
  );
  return EXIT.completed;
}
