import { mkdir, open, rm } from 'node:fs/promises';
import path from 'node:path';
import { type FileValue, type Json, ReweaveError } from '@reweave/engine';
import { Files, fileNameOf, filesIn, noSuchRun, type RunView, runView, shown, withStore } from '@reweave/runtime';
import { fetchFile } from '../client/http.ts';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { readRun } from '../read-run.ts';
import { type DataTarget, openTarget, type ServerTarget, type TargetOptions } from '../target.ts';

type Content = AsyncIterable<Uint8Array>;
type Saved = FileValue & { path: string };
type Download = Invocation<TargetOptions & { to: string }>;

function sourceOf(run: RunView, from: string | undefined): Json | undefined {
  if (from === undefined) return run.output;
  const node = run.nodes.find(({ id }) => id === from);
  if (node) return node.output;
  if (from === 'input') return run.input;
  throw new ReweaveError('NOT_FOUND', `The run has no node "${from}". "reweave show" lists its nodes.`);
}

/**
 * A file's name comes from outside, so it replaces nothing, and is never that of a hidden file. `tried` has the last
 * number that each name was given.
 */
async function save(file: FileValue, content: Content, folder: string, tried: Map<string, number>): Promise<string> {
  const { base, name, ext } = path.parse(fileNameOf(file).replace(/^\./, '_'));
  const number = (tried.get(base) ?? 0) + 1;
  tried.set(base, number);
  const target = path.join(folder, `${name}${number > 1 ? `-${number}` : ''}${ext}`);
  const handle = await open(target, 'wx').catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EEXIST') throw new ReweaveError('BAD_USER_INPUT', `Cannot write ${target}: ${error.code}.`);
  });
  if (!handle) return save(file, content, folder, tried);
  try {
    for await (const chunk of content) await handle.appendFile(chunk);
    return target;
  } catch (error) {
    await rm(target);
    throw error;
  } finally {
    await handle.close();
  }
}

/** `read` gives nothing for a value that only looks like a file. */
export async function saveAll(
  files: FileValue[],
  folder: string,
  read: (file: FileValue) => Promise<Content | undefined> | Content,
): Promise<Saved[]> {
  const saved: Saved[] = [];
  const tried = new Map<string, number>();
  for (const file of new Map(files.map((each) => [each.$file + each.name, each])).values()) {
    const content = await read(file);
    if (!content) continue;
    await mkdir(folder, { recursive: true });
    saved.push({ ...file, path: await save(file, content, folder, tried) });
  }
  return saved;
}

function fromData(
  { settings, tenant, limits }: DataTarget,
  { args: [runId = '', from], options }: Download,
): Promise<Saved[]> {
  return withStore(settings, tenant, async (store) => {
    const files = new Files(store.database, limits);
    const claims = filesIn(shown(sourceOf(runView(await readRun(store, runId)), from)));
    const held = (await files.findEach(runId, claims)).filter((file) => file !== undefined);
    return saveAll(held, options.to, (file) => files.chunks(file));
  });
}

async function fromServer(
  { url, client }: ServerTarget,
  { args: [runId = '', from], options }: Download,
): Promise<Saved[]> {
  const run = await client.runs.get(runId);
  if (!run) throw noSuchRun(runId);
  return saveAll(filesIn(sourceOf(run, from)), options.to, (file) => fetchFile(url, file, process.env.REWEAVE_TOKEN));
}

export async function downloadCommand(invocation: Download): Promise<number> {
  const { args, options, terminal } = invocation;
  const target = await openTarget(options);
  const saved = await (target.kind === 'data' ? fromData(target, invocation) : fromServer(target, invocation));
  if (saved.length === 0)
    throw new ReweaveError(
      'NOT_FOUND',
      args[1] ? `There is no file in ${args[1]}.` : "There is no file in the run's output. Name a node, or input.",
    );
  terminal.result(
    { files: saved },
    saved.map((file) => `Wrote ${file.path}`),
  );
  return EXIT.completed;
}
