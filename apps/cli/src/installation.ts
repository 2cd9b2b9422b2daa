import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The bundle lies one level below the package's root, and the source three. */
function rootAbove(directory: string): string {
  const isRoot = existsSync(join(directory, 'examples')) || dirname(directory) === directory;
  return isRoot ? directory : rootAbove(dirname(directory));
}

/** Where a file that ships with Reweave is. It may be read-only. */
export function shipped(path: string): string {
  return join(rootAbove(import.meta.dirname), path);
}
