// Every command and its options. A command's module is loaded only when it is chosen, which keeps `run` quick to start.
import { type Command, Option } from 'commander';
import type { Invocation } from '../invocation.ts';
import { parseAmount, parsePort, parsePositive, parseTime } from '../option-values.ts';

type Handler = (invocation: Invocation<never>) => Promise<number>;
/** Makes Commander's action from a function that loads a command. */
export type LazyAction = (load: () => Promise<Handler>) => (this: Command) => Promise<void>;

function withAddress(command: Command): Command {
  return command
    .option('--port <port>', 'the port to listen on, or 0 for any that is free', parsePort, 4000)
    .option('--host <host>', 'the address to listen on', '127.0.0.1');
}

function withUrl(command: Command): Command {
  return command.option('--url <url>', 'use this server, with the token in REWEAVE_TOKEN');
}

function addWorkflowCommands(program: Command, action: LazyAction): void {
  program
    .command('init')
    .description('write a small project that runs at once')
    .argument('[directory]', 'where to write it (default: here)')
    .action(action(async () => (await import('./init.ts')).initCommand));
  program
    .command('check <file...>')
    .description('validate workflow files, and point out nodes that cannot heal')
    .action(action(async () => (await import('./check.ts')).checkCommand));
  program
    .command('suggest [workflow]')
    .description('turn the repairs that keep helping into changes of the workflow files')
    .option('--write', 'make the changes, and keep the comments and layout')
    .action(action(async () => (await import('./suggest.ts')).suggestCommand));
  program
    .command('doctor [model...]')
    .description('make one tiny call to each configured model, and say what to change')
    .action(action(async () => (await import('./doctor.ts')).doctorCommand));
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
    .action(action(async () => (await import('./run.ts')).runCommand));
  withUrl(program.command('send <name>'))
    .description('send an event to the runs that wait for it')
    .option('--key <key>', "what it is about, compared as text with a wait's key")
    .option('--event-data <json>', 'its data. After `send`, --data means this, and the data directory goes before.')
    .option('--idempotency-key <key>', 'sending twice with one key gives one event')
    .action(action(async () => (await import('./send.ts')).sendCommand));
  withUrl(program.command('show <run>'))
    .description('print a run')
    .action(action(async () => (await import('./show.ts')).showCommand));
  withUrl(program.command('download <run> [node]'))
    .description("save the files in a run's output, or in that of a node, or in `input`")
    .option('--to <directory>', 'where to save them', '.')
    .action(action(async () => (await import('./download.ts')).downloadCommand));
  program
    .command('recover')
    .description('take up interrupted runs, and drive them as `run` does')
    .action(action(async () => (await import('./recover.ts')).recoverCommand));
}

function addRunCommands(program: Command, action: LazyAction): void {
  withUrl(program.command('runs'))
    .description('list runs, newest first')
    .option('--status <status...>', 'only those in one of these states, such as paused or failed')
    .option('--workflow <name>', 'only those of this workflow')
    .option('--search <text>', 'part of an id, a key, a title or a value in the input')
    .option('--limit <number>', 'how many to list', parsePositive, 50)
    .action(action(async () => (await import('./runs.ts')).runsCommand));
  withUrl(program.command('inbox'))
    .description('list what waits for a person')
    .option('--workflow <name>', 'only for this workflow')
    .action(action(async () => (await import('./inbox.ts')).inboxCommand));
  withUrl(program.command('decide <escalation> <action>'))
    .description("decide with an action or a recommendation's number, and drive the run on")
    .option('--output <json>', 'with provide-output: the output')
    .option('--with <json>', 'with approve: new values for the keys that may be edited')
    .option('--patch <json>', 'with apply-patch: a list of mutations')
    .option('--budget <json>', 'with raise-budget: the new limits, as in a workflow')
    .option('--note <text>', 'why, for the record')
    .option('--remember', 'heal later failures of the same kind this way')
    .action(action(async () => (await import('./decide.ts')).decideCommand));
  withUrl(program.command('cancel <run>'))
    .description('stop a run, and undo its side effects')
    .option('--reason <text>', 'why, for the record')
    .action(action(async () => (await import('./cancel.ts')).cancelCommand));
  withUrl(program.command('replay <letter...>'))
    .description('run the work of dead letters again')
    .option('--input <json>', "stands in for each run's input")
    .option('--preview', 'only say what it would do')
    .option('--yes', 'go on, though an action of unknown outcome is repeated')
    .action(action(async () => (await import('./replay.ts')).replayCommand));
  withUrl(program.command('dismiss <letter...>'))
    .description('take dead letters out of lists, counts and replays')
    .option('--reason <text>', 'why, for the record', 'Dismissed from the command line.')
    .action(action(async () => (await import('./dismiss.ts')).dismissCommand));
}

/** The commands that try a change before it ships, and that do finished work again. */
function addTestAndRedoCommands(program: Command, action: LazyAction): void {
  program
    .command('test [file...]')
    .description('run the cases in tests/*.yaml, with no key and no network')
    .option('--from <run>', 'write a case from a real run instead')
    .action(action(async () => (await import('./test.ts')).testCommand));
  program
    .command('backtest <file>')
    .description('try an edited file on the inputs of its last finished runs, and write nothing')
    .option('--last <n>', 'how many runs', parsePositive, 20)
    .option('--budget <usd>', 'the most that its model calls may cost', parseAmount)
    .option('--suggested', 'try the file as suggest --write would leave it')
    .option('--estimate', 'only show what it would cost and run')
    .action(action(async () => (await import('./backtest.ts')).backtestCommand));
  program
    .command('rerun <run>')
    .description('run an ended run again from one node, on the current file')
    .requiredOption('--from <node>', 'the first node to run again')
    .option('--yes', 'go on though another step would repeat a write whose outcome is unknown')
    .action(action(async () => (await import('./rerun.ts')).rerunCommand));
  program
    .command('recall <workflow> <node>')
    .description("preview a node's outputs and all that was built on them, or flag them as one incident")
    .option('--since <time>', 'those produced since then', parseTime)
    .option('--until <time>', 'those produced up to then', parseTime)
    .option('--runs <id...>', 'those of these runs')
    .option('--confirm <plan>', 'flag what the preview with this plan listed')
    .option('--reason <text>', 'what is wrong with them')
    .action(action(async () => (await import('./recall.ts')).recallCommand));
  program
    .command('redo <recall>')
    .description("undo and redo a recall's outputs, on the current file")
    .option('--rate <n>', 'how many runs to begin each second (default: 10)', parseAmount)
    .option('--note <text>', 'why, for the record')
    .action(action(async () => (await import('./redo.ts')).redoCommand));
}

function addServerCommands(program: Command, action: LazyAction): void {
  withAddress(program.command('serve'))
    .description('serve the engine, the API and the console')
    .action(action(async () => (await import('./serve.ts')).serveCommand));
  program
    .command('worker')
    .description("run every tenant's workflows, as one member of a cluster")
    .action(action(async () => (await import('./worker.ts')).workerCommand));
  withAddress(program.command('demo'))
    .description('serve the examples on simulated providers, with no key needed')
    .option('--no-open', 'do not open the browser')
    .action(action(async () => (await import('./demo.ts')).demoCommand));

  const token = program.command('token').description('create, list and revoke API tokens');
  token
    .command('create')
    .description('print a new bearer token, once')
    .requiredOption('--name <name>', 'who or what it is for, as the audit trail will show')
    .requiredOption('--role <role>', 'viewer, operator, admin or worker')
    .option('--expires <duration>', 'how long it lasts, such as 30d. Without it, until it is revoked')
    .option('--workflow <name...>', 'limit it to these workflows')
    .action(action(async () => (await import('./token.ts')).createTokenCommand));
  token
    .command('list')
    .description('list the tokens, without their secrets')
    .action(action(async () => (await import('./token.ts')).listTokensCommand));
  token
    .command('revoke <name>')
    .description('revoke a token, by its name or its id')
    .action(action(async () => (await import('./token.ts')).revokeTokenCommand));
}

function addStoreCommands(program: Command, action: LazyAction): void {
  program
    .command('verify [run]')
    .description('check the hash chain of one run, or of every run')
    .option('--sign', 'first sign every intact run from before the signing key was set')
    .action(action(async () => (await import('./verify.ts')).verifyCommand));
  program
    .command('backup <directory>')
    .description('copy a tenant into a new data directory, safely while a server runs')
    .action(action(async () => (await import('./backup.ts')).backupCommand));
  program
    .command('restore <directory>')
    .description('bring a backup into a tenant that has no data')
    .action(action(async () => (await import('./restore.ts')).restoreCommand));
  program
    .command('move')
    .description('move a tenant from SQLite to the PostgreSQL database in the settings')
    .action(action(async () => (await import('./move.ts')).moveCommand));
}

export function addCommands(program: Command, action: LazyAction): void {
  for (const add of [addWorkflowCommands, addRunCommands, addTestAndRedoCommands, addServerCommands, addStoreCommands])
    add(program, action);
}
