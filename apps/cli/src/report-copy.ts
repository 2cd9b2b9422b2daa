import type { Copied } from '@reweave/runtime';
import { EXIT } from './exit-codes.ts';
import { formatCount } from './terminal/format.ts';
import type { Terminal } from './terminal/terminal.ts';

/** Damaged runs are copied as they are, as evidence, and make the command fail as `verify` would. */
export function reportCopy({ runs, damaged }: Copied, done: string, terminal: Terminal): number {
  const warnings = damaged.map((id) => `Run ${id} is damaged. \`reweave verify ${id}\` says how.`);
  terminal.result({ runs, damaged }, [`${formatCount(runs, 'run')} ${done}.`, ...warnings]);
  return damaged.length === 0 ? EXIT.completed : EXIT.failed;
}
