import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { open as openProject } from './reweave.mjs';

/** The same project with one setting more. PostgreSQL syncs every commit, whatever the step. */
export function open({ databaseUrl, ...options }) {
  writeFileSync(join(options.directory, 'reweave.yaml'), `database: ${databaseUrl}\n`);
  return openProject(options);
}
