import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join, relative, resolve } from 'node:path';
import { promisify } from 'node:util';

const WORKFLOWS = resolve(import.meta.dirname, '..');

export async function survey({ input, runId }) {
  const folder = resolve(WORKFLOWS, input?.folder ?? '../starter');
  const out = resolve(WORKFLOWS, input?.out ?? tmpdir());
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map((file) => relative(folder, join(file.parentPath, file.name)));
  await mkdir(out, { recursive: true });
  return { folder, files: files.sort(), archive: join(out, `${basename(folder)}-${runId}.tar.gz`) };
}

export async function checkSyntax({ needs: { survey }, signal }) {
  const sources = survey.files.filter((file) => /\.([cm]?js|json)$/.test(file));
  for (const file of sources) {
    const path = join(survey.folder, file);
    try {
      if (file.endsWith('.json')) JSON.parse(await readFile(path, 'utf8'));
      else await promisify(execFile)(process.execPath, ['--check', path], { signal });
    } catch (error) {
      throw new Error(`${file} does not parse: ${error.stderr?.match(/^SyntaxError: (.*)/m)?.[1] ?? error.message}`);
    }
  }
  return { parsed: sources.length };
}

export async function checkForKeys({ needs: { survey } }) {
  for (const file of survey.files) {
    const text = await readFile(join(survey.folder, file), 'latin1');
    if (basename(file) === '.env' || /^-----BEGIN [A-Z ]*PRIVATE KEY-----/m.test(text)) {
      throw new Error(`${file} holds secrets. Move it out of the folder.`);
    }
  }
  return { scanned: survey.files.length };
}

export async function removeArchive({ needs: { survey } }) {
  await rm(survey.archive, { force: true });
}

export async function checksum({ needs: { survey, contents } }) {
  const hash = createHash('sha256');
  for await (const bytes of createReadStream(survey.archive)) hash.update(bytes);
  const files = contents.split(/\r?\n/).filter((entry) => entry && !entry.endsWith('/')).length;
  return { archive: survey.archive, files, sha256: hash.digest('hex') };
}
