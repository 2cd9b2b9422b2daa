import { readFile } from 'node:fs/promises';
import { quote, suggest } from '../files/wording.ts';
import type { Reading } from './reading.ts';

interface Module {
  source: string;
  names: string[];
}

/** Nothing if its text does not tell all that it exports, as with CommonJS and `export *`. */
async function readModule(file: string): Promise<Module | undefined> {
  const { init, parse } = await import('es-module-lexer');
  await init();
  try {
    const source = await readFile(file, 'utf8');
    const [, exports, , isEsm] = parse(source);
    const names = exports.flatMap((one) => (one.type === 'reexport-all' ? [] : one.name));
    const isCommonJs =
      /\bmodule\.exports\b|\bexports[.[]|\bexport\s*=/.test(source) || !(isEsm || /\.m[jt]s$/i.test(file));
    return names.length < exports.length || isCommonJs ? undefined : { source, names };
  } catch {
    // A module that cannot be loaded fails its step, in Node's own words.
    return undefined;
  }
}

/** Finds the functions that their modules do not export. It runs no code, as a module may need keys or have effects. */
export async function checkExports({ functions, problems }: Reading): Promise<void> {
  const modules = new Map<string, Module | undefined>();
  for (const { file, module, name, at } of functions.values()) {
    if (!modules.has(file)) modules.set(file, await readModule(file));
    const found = modules.get(file);
    // A function may also be a property of the default export.
    if (!found || found.names.includes(name) || (found.names.includes('default') && found.source.includes(name)))
      continue;
    problems.add(at, () => `${module} exports no function ${quote(name)}.${suggest(name, found.names)}`);
  }
}
