// Puts what has been built into dist/, which stays usable throughout: a server may be running from it.
import { copyFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

const PARTS = {
  server: { from: '.build/server', to: 'dist', owns: /^[^/\\]+\.js$/ },
  types: { from: '.build/types', to: 'dist', owns: /\.d\.ts$/ },
  console: { from: 'apps/web/out', to: 'dist/console', owns: /./ },
};

/** A running process loads its chunks lazily, so those of the last builds stay for a while. */
const GRACE_MS = 15 * 60_000;

const isEntry = (name) =>
  /(^(reweave|library|call-thread|load-thread|poller-thread|workflow)\.js|\.html|\.txt)$/.test(name);
const filesIn = (directory) =>
  readdirSync(directory, { recursive: true }).filter((name) => statSync(join(directory, name)).isFile());

function replace(source, target) {
  const temporary = '.build/next';
  mkdirSync(dirname(target), { recursive: true });
  copyFileSync(source, temporary);
  renameSync(temporary, target);
}

function assemble({ from, to, owns }) {
  const names = filesIn(from);
  const earlier = (existsSync(to) ? filesIn(to) : [])
    .filter((name) => owns.test(name))
    .map((name) => ({ name, ...statSync(join(to, name)) }));
  // Entries go last, so that whatever they refer to is there already.
  for (const name of names.toSorted((a, b) => isEntry(a) - isEntry(b))) replace(join(from, name), join(to, name));

  const lastBuildMs = Math.max(...earlier.map(({ mtimeMs }) => mtimeMs));
  for (const { name, mtimeMs } of earlier) {
    if (!names.includes(name) && (isEntry(name) || mtimeMs < lastBuildMs - GRACE_MS)) rmSync(join(to, name));
  }
}

mkdirSync('.build', { recursive: true });
for (const part of process.argv.slice(2)) assemble(PARTS[part]);
// Turbo restores its cache over whatever it finds here.
rmSync('.build', { recursive: true, force: true });
