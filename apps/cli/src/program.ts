import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../../package.json' with { type: 'json' };
import { EXIT } from './exit-codes.ts';
import { type Explanation, explain } from './explain.ts';
import type { Terminal } from './terminal/terminal.ts';
import { addTrialCommands } from './trial-commands.ts';

export interface CommonOptions {
  config?: string;
  data?: string;
  tenant: string;
}

/** What a command's module is called with. It prints one result, and resolves with its exit code. */
export interface Invocation<Options = unknown> {
  args: string[];
  options: CommonOptions & Options;
  terminal: Terminal;
}

type Handler = (invocation: Invocation<never>) => Promise<number>;
export type ActionOf = (load: () => Promise<Handler>) => (this: Command) => Promise<void>;

function port(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 1 to 65535, or 0 for any that is free.');
}

function listening(command: Command): Command {
  return command
    .option('--port <port>', 'the port to listen on, or 0 for any that is free', port, 4000)
    .option('--host <host>', 'the address to listen on', '127.0.0.1');
}

function positive(text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It is a whole number from 1 up.');
}

function anywhere(command: Command): Command {
  return command.option('--url <url>', 'use this server, with the token in REWEAVE_TOKEN');
}

// Each command's module is loaded only when it is chosen, which is what keeps `run` quick to start.

function addWorkflowCommands(program: Command, action: ActionOf): void {
  program
    .command('init')
    .description('write a small project that runs at once')
    .argument('[directory]', 'where to write it (default: here)')
    .action(action(async () => (await import('./commands/init.ts')).init));
  program
    .command('check <file...>')
    .description('validate workflow files, and point out nodes that cannot heal')
    .action(action(async () => (await import('./commands/check.ts')).check));
  program
    .command('suggest [workflow]')
    .description('turn the repairs that keep helping into changes of the workflow files')
    .option('--write', 'make the changes, and keep the comments and layout')
    .action(action(async () => (await import('./commands/suggest.ts')).suggest));
  program
    .command('doctor [model...]')
    .description('make one tiny call to each configured model, and say what to change')
    .action(action(async () => (await import('./commands/doctor.ts')).doctor));
  program
    .command('run <file>')
    .description('run a workflow until it ends, or waits for a person, an event or a long time')
    .addOption(new Option('--input <json>', 'the input').conflicts('inputFile'))
    .option('--input-file <file>', 'a file that holds the input')
    .option('--file <name=path>', 'put a file in the input, under that name', (pair, all: string[] = []) => [
      ...all,
      pair,
    ])
    .option('--key <key>', 'an idempotency key: starting twice with one key gives one run')
    .action(action(async () => (await import('./commands/run.ts')).run));
  anywhere(program.command('send <name>'))
    .description('send an event to the runs that wait for it')
    .option('--key <key>', "what it is about, compared as text with a wait's key")
    .option('--event-data <json>', 'its data. After `send`, --data means this, and the data directory goes before.')
    .option('--idempotency-key <key>', 'sending twice with one key gives one event')
    .action(action(async () => (await import('./commands/send.ts')).send));
  anywhere(program.command('show <run>'))
    .description('print a run')
    .action(action(async () => (await import('./commands/show.ts')).show));
  anywhere(program.command('download <run> [node]'))
    .description("save the files in a run's output, or in that of a node, or in `input`")
    .option('--to <directory>', 'where to save them', '.')
    .action(action(async () => (await import('./commands/download.ts')).download));
  program
    .command('recover')
    .description('take up interrupted runs, and drive them as `run` does')
    .action(action(async () => (await import('./commands/recover.ts')).recover));
}

function addRunCommands(program: Command, action: ActionOf): void {
  anywhere(program.command('runs'))
    .description('list runs, newest first')
    .option('--status <status...>', 'only those in one of these states, such as paused or failed')
    .option('--workflow <name>', 'only those of this workflow')
    .option('--search <text>', 'part of an id, a key, a title or a value in the input')
    .option('--limit <number>', 'how many to list', positive, 50)
    .action(action(async () => (await import('./commands/runs.ts')).runs));
  anywhere(program.command('inbox'))
    .description('list what waits for a person')
    .option('--workflow <name>', 'only for this workflow')
    .action(action(async () => (await import('./commands/inbox.ts')).inbox));
  anywhere(program.command('decide <escalation> <action>'))
    .description("decide with an action or a recommendation's number, and drive the run on")
    .option('--output <json>', 'with provide-output: the output')
    .option('--with <json>', 'with approve: new values for the keys that may be edited')
    .option('--patch <json>', 'with apply-patch: a list of mutations')
    .option('--budget <json>', 'with raise-budget: the new limits, as in a workflow')
    .option('--note <text>', 'why, for the record')
    .option('--remember', 'heal later failures of the same kind this way')
    .action(action(async () => (await import('./commands/decide.ts')).decide));
  anywhere(program.command('cancel <run>'))
    .description('stop a run, and undo its side effects')
    .option('--reason <text>', 'why, for the record')
    .action(action(async () => (await import('./commands/cancel.ts')).cancel));
  anywhere(program.command('replay <letter...>'))
    .description('run the work of dead letters again')
    .option('--input <json>', "stands in for each run's input")
    .option('--preview', 'only say what it would do')
    .option('--yes', 'go on, though an action of unknown outcome is repeated')
    .action(action(async () => (await import('./commands/replay.ts')).replay));
  anywhere(program.command('dismiss <letter...>'))
    .description('take dead letters out of lists, counts and replays')
    .option('--reason <text>', 'why, for the record', 'Dismissed from the command line.')
    .action(action(async () => (await import('./commands/dismiss.ts')).dismiss));
}

function addServerCommands(program: Command, action: ActionOf): void {
  listening(program.command('serve'))
    .description('serve the engine, the API and the console')
    .action(action(async () => (await import('./commands/serve.ts')).serve));
  program
    .command('worker')
    .description("run every tenant's workflows, as one member of a cluster")
    .action(action(async () => (await import('./commands/worker.ts')).worker));
  listening(program.command('demo'))
    .description('serve the examples on simulated providers, with no key needed')
    .option('--no-open', 'do not open the browser')
    .action(action(async () => (await import('./commands/demo.ts')).demo));

  const token = program.command('token').description('create, list and revoke API tokens');
  token
    .command('create')
    .description('print a new bearer token, once')
    .requiredOption('--name <name>', 'who or what it is for, as the audit trail will show')
    .requiredOption('--role <role>', 'viewer, operator, admin or worker')
    .option('--expires <duration>', 'how long it lasts, such as 30d. Without it, until it is revoked')
    .option('--workflow <name...>', 'limit it to these workflows')
    .action(action(async () => (await import('./commands/token.ts')).create));
  token
    .command('list')
    .description('list the tokens, without their secrets')
    .action(action(async () => (await import('./commands/token.ts')).list));
  token
    .command('revoke <name>')
    .description('revoke a token, by its name or its id')
    .action(action(async () => (await import('./commands/token.ts')).revoke));
}

function addStoreCommands(program: Command, action: ActionOf): void {
  program
    .command('verify [run]')
    .description('check the hash chain of one run, or of every run')
    .option('--sign', 'first sign every intact run from before the signing key was set')
    .action(action(async () => (await import('./commands/verify.ts')).verify));
  program
    .command('backup <directory>')
    .description('copy a tenant into a new data directory, safely while a server runs')
    .action(action(async () => (await import('./commands/backup.ts')).backup));
  program
    .command('restore <directory>')
    .description('bring a backup into a tenant that has no data')
    .action(action(async () => (await import('./commands/restore.ts')).restore));
  program
    .command('move')
    .description('move a tenant from SQLite to the PostgreSQL database in the settings')
    .action(action(async () => (await import('./commands/move.ts')).move));
}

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
  const action: ActionOf = (load) =>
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
  for (const add of [addWorkflowCommands, addRunCommands, addTrialCommands, addServerCommands, addStoreCommands])
    add(program, action);
  // Read here, so that it holds for a command line that cannot be parsed too.
  terminal.json = argv.includes('--json');

  try {
    await program.parseAsync(withEventData(argv), { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) return report(explain(error), terminal);
    const message = said.trimEnd();
    if (error.exitCode !== 0) return report({ code: 'BAD_USER_INPUT', message, exitCode: EXIT.badInput }, terminal);
    terminal.result(message, [message]);
    return EXIT.completed;
  }
}
