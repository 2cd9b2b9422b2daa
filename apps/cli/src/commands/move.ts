import { moveTenant } from '@reweave/runtime';
import type { Invocation } from '../invocation.ts';
import { settingsOf } from '../project.ts';
import { reportCopy } from '../report-copy.ts';

export async function moveCommand({ options, terminal }: Invocation): Promise<number> {
  const copied = await moveTenant(await settingsOf(options), options.tenant);
  return reportCopy(copied, 'moved to PostgreSQL', terminal);
}
