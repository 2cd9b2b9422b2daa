import { constants } from 'node:os';
import { DAY_MS, type Settings } from '@reweave/runtime';
import { formatDuration } from './terminal/format.ts';
import type { Terminal } from './terminal/terminal.ts';

/** One Ctrl-C can arrive twice: from the terminal, and again from the `npm` or `npx` that started the command. */
const ECHO_MS = 500;

/**
 * Resolves, with the shell's exit code for it, on the first signal to stop. A second one, or the end of `drain`, ends the
 * process at once, and recovery takes what was cut off for a crash.
 */
export function stopRequested(terminal: Terminal, { drainMs }: Pick<Settings, 'drainMs'>): Promise<number> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      const exitCode = 128 + constants.signals[signal];
      const giveUp = (): void => {
        terminal.note(
          `Stopped after ${formatDuration(drainMs)} (the setting \`drain\`). What was still in flight is recovered as after a crash.`,
        );
        process.exit(exitCode);
      };
      process.on(signal, () => {
        if (firstAt === undefined) {
          firstAt = performance.now();
          terminal.note('Stopping once the steps in flight are safe. Ctrl-C again stops at once.');
          setTimeout(giveUp, Math.min(drainMs, DAY_MS));
        }
        if (performance.now() - firstAt > ECHO_MS) process.exit(exitCode);
        resolve(exitCode);
      });
    }
  });
}
