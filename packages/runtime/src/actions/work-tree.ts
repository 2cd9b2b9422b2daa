import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { inheritedEnv } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { sha256 } from '../store/chain.ts';
import { whileLocked } from '../store/sqlite/file-lock.ts';
import { inTurn } from './in-turn.ts';

/** Restoring an ignore file can bring more files into view, and those may be ignore files too. */
const MOST_SWEEPS = 10;
const OPTIONS = ['core.hooksPath=/dev/null', 'core.safecrlf=false', 'core.splitIndex=false', 'core.fsmonitor=false'];
const IDENTITY = { NAME: 'Reweave', EMAIL: 'reweave@localhost' };

export interface Snapshot {
  /** A git work tree, or a folder in one. Nothing outside it is saved or restored. */
  directory: string;
  /** Names the ref. */
  key: string;
  settings: Settings;
}

type Git = (...args: string[]) => Promise<string>;

/** Saves the files, unless an earlier try has, and then does the work. It rejects only if the work never began. */
export async function withSnapshot<T>(snapshot: Snapshot, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return inTree(snapshot, signal, async (history) => {
    const ref = `refs/reweave/snapshots/${snapshot.key}`;
    await withScratchIndex(snapshot, async (git) => {
      await append(git, history, await capture(git, snapshot), `before ${snapshot.key}`);
      if (!(await treeAt(git, ref))) await git('update-ref', ref, history);
    });
    const result = await work();
    const noteChanges = async (git: Git): Promise<void> =>
      append(git, history, await capture(git, snapshot), `after ${snapshot.key}`);
    // The work is done, and its result must not be lost because it left a tree that cannot be saved.
    await withScratchIndex(snapshot, noteChanges).catch(() => {});
    return result;
  });
}

/** Gives the work the tree to itself, and the ref under which the steps in that tree are on record. */
async function inTree<T>(snapshot: Snapshot, signal: AbortSignal, work: (history: string) => Promise<T>): Promise<T> {
  const gitDirectory = await gitIn(snapshot)('rev-parse', '--absolute-git-dir');
  const history = `refs/reweave/history/${sha256(path.basename(gitDirectory)).slice(0, 16)}`;
  const lock = path.join(gitDirectory, 'reweave-turn');
  return inTurn(lock, signal, () => whileLocked(lock, signal, () => work(history)));
}

async function append(git: Git, history: string, tree: string, message: string): Promise<void> {
  await keep(git, tree, history, message, (await treeAt(git, history)) ? ['-p', history] : []);
}

/** The files that this step has changed, and those of later steps that have not been undone. */
async function changesSince(
  git: Git,
  history: string,
  key: string,
): Promise<{ own: Set<string>; others: Set<string> }> {
  const changes = { own: new Set<string>(), others: new Set<string>() };
  const start = `refs/reweave/snapshots/${key}`;
  if (!(await treeAt(git, history)) || !(await git('for-each-ref', '--contains', start, history))) return changes;
  const log = await git('rev-list', '--no-commit-header', '--format=%H %s', `${start}..${history}`);
  const entries = log.split('\n').map((line) => line.split(' '));
  const stepsThat = (wanted: string): Set<unknown> =>
    new Set(entries.filter(([, event]) => event === wanted).map(([, , step]) => step));
  const [later, undone] = [stepsThat('after'), stepsThat('undone')];
  for (const [commit = '', event, step] of entries) {
    // The undo of an earlier step is a change too, as this step's snapshot still holds that step's work.
    const stands = event === 'after' ? !undone.has(step) : event === 'undone' && step !== key && !later.has(step);
    if (!stands) continue;
    const files = await git('diff-tree', '-r', '-z', '--name-only', '--no-commit-id', commit);
    for (const file of files.split('\0').filter(Boolean)) changes[step === key ? 'own' : 'others'].add(file);
  }
  return changes;
}

/**
 * Puts the files back, except for those that later steps have changed and not taken back. What it overwrites or removes
 * is kept under `refs/reweave/overwritten/<key>/`.
 */
export async function restoreSnapshot(snapshot: Snapshot, signal: AbortSignal): Promise<void> {
  // The step may have removed it, and git removes a folder that it has emptied.
  const makeFolder = (): Promise<unknown> => mkdir(snapshot.directory, { recursive: true });
  await makeFolder();
  const restore = async (git: Git, history: string): Promise<void> => {
    const saved = await treeAt(git, `refs/reweave/snapshots/${snapshot.key}`);
    // The action starts only once its snapshot is saved.
    if (!saved) return;
    const { own, others } = await changesSince(git, history, snapshot.key);
    const shared = [...own].find((file) => others.has(file));
    if (shared) throw new Error(`a later step has changed ${shared} too, and has not been undone.`);
    const spared = [...others].map((file) => `:(top,exclude,glob)${asPattern(file)}`);
    await append(git, history, await capture(git, snapshot), `undoing ${snapshot.key}`);
    for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
      await git('read-tree', '--reset', saved);
      const current = await capture(git, snapshot, spared);
      if (current === saved) return append(git, history, await capture(git, snapshot), `undone ${snapshot.key}`);
      await keep(git, current, `refs/reweave/overwritten/${snapshot.key}/${current}`, 'Before an undo');
      await sweepTowards(git, current, saved, [...pathsOf(snapshot), ...spared]);
      await makeFolder();
    }
    throw new Error('some files keep changing or cannot be put back, as with a repository inside it.');
  };
  await inTree(snapshot, signal, (history) => withScratchIndex(snapshot, (git) => restore(git, history)));
}

/** Saved files come back before new ones go, so that a file which only the step's ignore rules exposed is left alone. */
async function sweepTowards(git: Git, current: string, saved: string, paths: string[]): Promise<void> {
  const changed = await git('diff-tree', '-r', '--name-only', '--diff-filter=a', '--ignore-submodules', saved, current);
  await git('restore', `--source=${saved}`, '--worktree', '--staged', changed ? '--overlay' : '--no-overlay', ...paths);
}

async function capture(git: Git, snapshot: Snapshot, spared: string[] = []): Promise<string> {
  await git('add', '--all', ...pathsOf(snapshot), ...spared);
  return git('write-tree');
}

/** Reweave's own data may lie in the tree, and must never be rolled back. Nor may the project's secrets be stored. */
function pathsOf({ directory, settings }: Snapshot): string[] {
  const without = (place: string, rest = ''): string[] => {
    const within = path.relative(directory, place);
    return within.split('/')[0] === '..' ? [] : [`:(exclude,glob)${asPattern(within)}${rest}`];
  };
  return ['--', '.', ...without(settings.dataDirectory, '/**'), ...without(path.join(settings.directory, '.env'))];
}

/** Git refuses a plain path that is also ignored, but not a pattern. */
function asPattern(file: string): string {
  return file.replace(/[^/]/gu, '\\$&');
}

async function keep(git: Git, tree: string, ref: string, message: string, parent: string[] = []): Promise<void> {
  await git('update-ref', ref, await git('commit-tree', '--no-gpg-sign', ...parent, '-m', message, tree));
}

function treeAt(git: Git, ref: string): Promise<string> {
  return git('for-each-ref', '--format=%(tree)', ref);
}

/** Git with a copy of the user's index, which knows the unchanged files and the tracked ones that are ignored. */
async function withScratchIndex(snapshot: Snapshot, use: (git: Git) => Promise<void>): Promise<void> {
  const original = path.resolve(snapshot.directory, await gitIn(snapshot)('rev-parse', '--git-path', 'index'));
  const folder = await mkdtemp(path.join(tmpdir(), 'reweave-index-'));
  try {
    const index = path.join(folder, 'index');
    // Git compares the index's time with each file's to tell whether its record of that file can be trusted.
    if (existsSync(original)) await cp(original, index, { preserveTimestamps: true });
    await use(gitIn(snapshot, { GIT_INDEX_FILE: index }));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function gitIn({ directory, settings }: Snapshot, extra: NodeJS.ProcessEnv = {}): Git {
  // When Reweave is started from a git hook, these point at the hook's repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = inheritedEnv(settings);
  for (const [field, value] of Object.entries(IDENTITY))
    env[`GIT_AUTHOR_${field}`] = env[`GIT_COMMITTER_${field}`] = value;
  return async (...args) => {
    const all = ['-C', directory, ...OPTIONS.flatMap((option) => ['-c', option]), ...args];
    try {
      return (await promisify(execFile)('git', all, { env: { ...env, ...extra }, maxBuffer: 2 ** 28 })).stdout.replace(
        /\n$/,
        '',
      );
    } catch (error) {
      const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
      throw new Error(code === 'ENOENT' ? 'git is not on the PATH.' : stderr?.trim() || message, { cause: error });
    }
  };
}
