import { type Command, InvalidArgumentError } from 'commander';
import type { ActionOf } from './program.ts';

const AGO_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

function amount(text: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)(e-?\d+)?$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 20 or 0.50.');
}

function time(text: string): number {
  const [, count, unit = ''] = /^(\d+)([mhd])$/.exec(text) ?? [];
  const at = count ? Date.now() - Number(count) * (AGO_MS[unit] ?? 0) : Date.parse(text);
  if (count || (/^\d{4}-\d\d-\d\d(T|$)/.test(text) && !Number.isNaN(at))) return at;
  throw new InvalidArgumentError('Give a time such as 2026-01-31T09:30:00Z, or how long ago, such as 90m, 12h or 3d.');
}

/** The commands that try a change before it ships, and that do finished work again. */
export function addTrialCommands(program: Command, action: ActionOf): void {
  program
    .command('test [file...]')
    .description('run the cases in tests/*.yaml, with no key and no network')
    .option('--from <run>', 'write a case from a real run instead')
    .action(action(async () => (await import('./commands/test.ts')).test));
  program
    .command('backtest <file>')
    .description('try an edited file on the inputs of its last finished runs, and write nothing')
    .option('--last <n>', 'how many runs', amount, 20)
    .option('--budget <usd>', 'the most that its model calls may cost', amount)
    .option('--suggested', 'try the file as suggest --write would leave it')
    .option('--estimate', 'only show what it would cost and run')
    .action(action(async () => (await import('./commands/backtest.ts')).backtest));
  program
    .command('rerun <run>')
    .description('run an ended run again from one node, on the current file')
    .requiredOption('--from <node>', 'the first node to run again')
    .option('--yes', 'go on though another step would repeat a write whose outcome is unknown')
    .action(action(async () => (await import('./commands/rerun.ts')).rerun));
  program
    .command('recall <workflow> <node>')
    .description("preview a node's outputs and all that was built on them, or flag them as one incident")
    .option('--since <time>', 'those produced since then', time)
    .option('--until <time>', 'those produced up to then', time)
    .option('--runs <id...>', 'those of these runs')
    .option('--confirm <plan>', 'flag what the preview with this plan listed')
    .option('--reason <text>', 'what is wrong with them')
    .action(action(async () => (await import('./commands/recall.ts')).recall));
  program
    .command('redo <recall>')
    .description("undo and redo a recall's outputs, on the current file")
    .option('--rate <n>', 'how many runs to begin each second (default: 10)', amount)
    .option('--note <text>', 'why, for the record')
    .action(action(async () => (await import('./commands/recall.ts')).redo));
}
