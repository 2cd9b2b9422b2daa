// The last release's schemas are read from git, so the repository holds only the current ones. A build needs none of this.
import { execFileSync, spawnSync } from 'node:child_process';
import { basename } from 'node:path';
import { ROOT, type SourceTree } from './sources.ts';

const COMMIT = '2ad2cf6e7321881cc426d82345eea3c912b1278c';

function git(...args: string[]): string {
  return execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' });
}

/** False in a shallow clone, and in a copy that is no repository. */
export function hasRelease(): boolean {
  return spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: ROOT }).status === 0;
}

export const RELEASED_FILES: SourceTree = {
  read: (path) => git('show', `${COMMIT}:${path}`),
  list: (folder) =>
    git('ls-tree', '--name-only', COMMIT, `${folder}/`)
      .trimEnd()
      .split('\n')
      .map((path) => basename(path)),
};
