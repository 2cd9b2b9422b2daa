import { resolve } from 'node:path';
import { restoreBackup } from '@reweave/runtime';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { reportCopy } from '../report-copy.ts';

export async function restoreCommand({ args, options, terminal }: Invocation): Promise<number> {
  const copied = await restoreBackup(await settingsOf(options), options.tenant, resolve(args[0] as string));
  if (copied.runs > 0)
    terminal.note(
      'Runs that were unfinished may have gone on since the backup. They wait for a decision in the Inbox.',
    );
  return reportCopy(copied, 'restored', terminal);
}
