import { resolve } from 'node:path';
import { backup as backUp } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../program.ts';
import { withExistingStore } from '../project.ts';
import { count } from '../terminal/format.ts';

export async function backup({ args, options, terminal }: Invocation): Promise<number> {
  const { file, runs } = await withExistingStore(options, (store) => backUp(store, resolve(args[0] as string)));
  terminal.result({ file, runs }, [`Copied ${count(runs, 'run')} to ${file}. \`reweave restore\` brings them back.`]);
  return EXIT.completed;
}
