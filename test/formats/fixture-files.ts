import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';

const placeOf = (name: string) => new URL(`${name}.gz`, import.meta.url);

export const readFixture = (name: string) => gunzipSync(readFileSync(placeOf(name)));

/** Refuses to write over one, as a fixture is what a release wrote. */
export function writeFixture(name: string, content: Buffer | string): void {
  writeFileSync(placeOf(name), gzipSync(content), { flag: 'wx' });
}

/** Without comments and psql's own commands, so that any client can run it. */
export function dumpOf(databaseUrl: string): string {
  const options = ['--inserts', '--no-owner', '--no-privileges', '--no-comments'];
  const dump = execFileSync('pg_dump', [...options, databaseUrl], { encoding: 'utf8', maxBuffer: 2 ** 26 });
  return dump.replace(/^(--|\\|SET trans).*\n/gm, '');
}
