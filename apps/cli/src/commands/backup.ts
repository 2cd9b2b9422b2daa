import { resolve } from 'node:path';
import { backup } from '@reweave/runtime';
import { EXIT } from '../exit-codes.ts';
import type { Invocation } from '../invocation.ts';
import { settingsOf, withExistingStore } from '../project.ts';
import { formatCount } from '../terminal/format.ts';

export async function backupCommand({ args, options, terminal }: Invocation): Promise<number> {
  const settings = await settingsOf(options);
  const { file, runs } = await withExistingStore(settings, options.tenant, (store) =>
    backup(store, resolve(args[0] as string)),
  );
  terminal.result({ file, runs }, [
    `Copied ${formatCount(runs, 'run')} to ${file}. \`reweave restore\` brings them back.`,
  ]);
  return EXIT.completed;
}
