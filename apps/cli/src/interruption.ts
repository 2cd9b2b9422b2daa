import type { Settings } from '@reweave/runtime';
import { type Logger, pino } from 'pino';
import { stopRequested } from './signals.ts';
import { surviveStrayErrors } from './stray-errors.ts';
import type { Terminal } from './terminal/terminal.ts';

/** For a command that runs steps and stores nothing. Ctrl-C aborts the signal, with the exit code as its reason. */
export function interruptible(terminal: Terminal, settings: Settings): { log: Logger; signal: AbortSignal } {
  surviveStrayErrors((message) => terminal.note(message));
  const controller = new AbortController();
  void stopRequested(terminal, settings).then((exitCode) => controller.abort(exitCode));
  return { log: pino({ level: 'warn' }, process.stderr), signal: controller.signal };
}
