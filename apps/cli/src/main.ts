#!/usr/bin/env node
import { execute } from './program.ts';
import { Terminal } from './terminal/terminal.ts';

const terminal = new Terminal(process.stdout, process.stderr);
// A step may wait on something that keeps no handle open, and Node would then exit in the middle of the run.
setInterval(() => {}, 60_000);

const exitCode = await execute(process.argv.slice(2), terminal);
await terminal.flush();
// A step may equally leave a timer or a socket behind.
process.exit(exitCode);
