import { constants } from 'node:os';
import type { Terminal } from './terminal/terminal.ts';

/** One Ctrl-C can arrive twice: from the terminal, and again from the `npm` or `npx` that started the command. */
const ECHO_MS = 500;

/** Resolves, with the shell's exit code for it, on the first signal to stop. A second one ends the process at once. */
export function stopRequested(terminal: Terminal): Promise<number> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      const exitCode = 128 + constants.signals[signal];
      process.on(signal, () => {
        if (firstAt === undefined)
          terminal.note('Stopping once the steps in flight are safe. Ctrl-C again stops at once.');
        firstAt ??= Date.now();
        if (Date.now() - firstAt > ECHO_MS) process.exit(exitCode);
        resolve(exitCode);
      });
    }
  });
}
