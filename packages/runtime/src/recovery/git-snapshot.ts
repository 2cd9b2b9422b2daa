import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { inheritedEnv } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { inTurn } from './turns.ts';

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
  return inTurn(await gitIn(snapshot)('rev-parse', '--show-toplevel'), signal, async () => {
    const ref = `refs/reweave/snapshots/${snapshot.key}`;
    await withScratchIndex(snapshot, async (git) => {
      if (!(await treeAt(git, ref))) await keep(git, await capture(git, snapshot), ref, 'Before a step');
    });
    return work();
  });
}

/** Puts the files back. What it overwrites or removes is kept under `refs/reweave/overwritten/<key>/`. */
export async function restoreSnapshot(snapshot: Snapshot, signal: AbortSignal): Promise<void> {
  // The step may have removed it, and git removes a folder that it has emptied.
  const makeFolder = (): Promise<unknown> => mkdir(snapshot.directory, { recursive: true });
  await makeFolder();
  const restore = async (git: Git): Promise<void> => {
    const saved = await treeAt(git, `refs/reweave/snapshots/${snapshot.key}`);
    // The action starts only once its snapshot is saved.
    if (!saved) return;
    for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
      await git('read-tree', '--reset', saved);
      const current = await capture(git, snapshot);
      if (current === saved) return;
      await keep(git, current, `refs/reweave/overwritten/${snapshot.key}/${current}`, 'Before an undo');
      await sweepTowards(git, current, saved, snapshot);
      await makeFolder();
    }
    throw new Error('some files keep changing or cannot be put back, as with a repository inside it.');
  };
  await inTurn(await gitIn(snapshot)('rev-parse', '--show-toplevel'), signal, () =>
    withScratchIndex(snapshot, restore),
  );
}

/** Saved files come back before new ones go, so that a file which only the step's ignore rules exposed is left alone. */
async function sweepTowards(git: Git, current: string, saved: string, snapshot: Snapshot): Promise<void> {
  const changed = await git('diff-tree', '-r', '--name-only', '--diff-filter=a', '--ignore-submodules', saved, current);
  await git(
    'restore',
    `--source=${saved}`,
    '--worktree',
    '--staged',
    changed ? '--overlay' : '--no-overlay',
    ...pathsOf(snapshot),
  );
}

async function capture(git: Git, snapshot: Snapshot): Promise<string> {
  await git('add', '--all', ...pathsOf(snapshot));
  return git('write-tree');
}

/** Reweave's own data may lie in the tree, and must never be rolled back. */
function pathsOf({ directory, settings }: Snapshot): string[] {
  const data = path.relative(directory, settings.dataDirectory);
  if (data.split('/')[0] === '..') return ['--', '.'];
  // Git refuses a plain path that is also ignored, but not a pattern.
  return ['--', '.', `:(exclude,glob)${data.replace(/[^/]/gu, '\\$&')}/**`];
}

async function keep(git: Git, tree: string, ref: string, message: string): Promise<void> {
  await git('update-ref', ref, await git('commit-tree', '--no-gpg-sign', '-m', message, tree));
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
