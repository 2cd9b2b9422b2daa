// Makes a fresh clone ready for `npm start` and, with `--browser`, for `npm test`. It needs only Node.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';

function run(command) {
  return spawnSync(command, { shell: true, stdio: 'inherit' }).status === 0;
}

function stop(message) {
  console.error(message);
  process.exit(1);
}

function install() {
  const installed = statSync('node_modules/.package-lock.json', { throwIfNoEntry: false });
  if (installed && installed.mtimeMs >= statSync('package-lock.json').mtimeMs) return true;
  // No dependency needs its install script, and Prisma's would download an engine that Reweave does not use.
  return run('npm install --include=dev --ignore-scripts --no-audit --no-fund');
}

async function installChromium() {
  const { findChromium } = await import('./chromium.mjs');
  if (findChromium()) return true;
  const canUseApt = process.getuid?.() === 0 && existsSync('/etc/debian_version');
  if (canUseApt && run('apt-get update -qq && apt-get install -y -qq chromium') && findChromium()) return true;
  return run('npx playwright-core install chromium');
}

if (!install()) stop('The dependencies could not be installed. See the messages from npm above.');
if (process.argv.includes('--browser') && !(await installChromium())) {
  stop('The tests need Chromium, and it could not be installed. Install it and put it on the PATH.');
}
if (!run('npm run build')) stop('The build failed. See the messages above.');
