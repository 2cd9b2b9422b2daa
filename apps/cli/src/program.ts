import { Command, CommanderError } from 'commander';
import { version } from '../../../package.json' with { type: 'json' };
import { addCommands, type LazyAction } from './commands/index.ts';
import { EXIT } from './exit-codes.ts';
import { type Explanation, explainError } from './explain.ts';
import type { Terminal } from './terminal/terminal.ts';

/** An option of every command is read wherever it stands, so the `--data` that follows `send` is given another name. */
function withEventData(argv: string[]): string[] {
  const takesValue = (arg = ''): boolean => ['--config', '--data', '--tenant'].includes(arg);
  const command = argv.findIndex((arg, place) => !arg.startsWith('-') && !takesValue(argv[place - 1]));
  if (argv[command] !== 'send') return argv;
  return argv.map((arg, place) => (place > command ? arg.replace(/^--data(?==|$)/, '--event-data') : arg));
}

function report({ code, message, exitCode }: Explanation, terminal: Terminal): number {
  terminal.note(message);
  terminal.result({ error: { code, message } }, []);
  return exitCode;
}

/** Runs one command line, and resolves with its exit code. It never rejects. */
export async function execute(argv: string[], terminal: Terminal): Promise<number> {
  let exitCode: number = EXIT.completed;
  let said = '';
  const say = (text: string): void => {
    said += text;
  };
  const action: LazyAction = (load) =>
    async function () {
      const handler = await load();
      exitCode = await handler({ args: this.args, options: this.optsWithGlobals() as never, terminal });
    };

  const program = new Command('reweave')
    .description('Runs graphs of LLM and tool steps durably, diagnoses each failure, and repairs the graph.')
    .version(version)
    .option('--config <file>', 'the settings file (default: reweave.yaml)')
    .option('--data <dir>', 'the data directory (default: .reweave)')
    .option('--tenant <name>', 'whose data to use', 'default')
    .option('--json', 'print one JSON value on stdout, and nothing else there')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: say, writeErr: say, getOutHasColors: () => false, getErrHasColors: () => false })
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride();
  addCommands(program, action);
  // Read here, so that it holds for a command line that cannot be parsed too.
  terminal.json = argv.includes('--json');

  try {
    await program.parseAsync(withEventData(argv), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return report(explainError(error), terminal);
    const message = said.trimEnd();
    if (error.exitCode !== 0) return report({ code: 'BAD_USER_INPUT', message, exitCode: EXIT.badInput }, terminal);
    terminal.result(message, [message]);
    return EXIT.completed;
  }
}
