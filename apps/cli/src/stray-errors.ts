/**
 * A `call` step runs in this process, and may throw from a timer or drop a promise after it has returned. That is no
 * reason to lose every other run. Node raises an unhandled rejection as an uncaught exception, so this covers both.
 */
export function surviveStrayErrors(tell: (message: string) => void): void {
  process.on('uncaughtException', (error: unknown) => {
    // Its message may quote a secret, and no run is known whose secrets could be taken out of it.
    const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
    const kind = error instanceof Error ? error.name : typeof error;
    tell([`Work goes on after an uncaught ${kind}, most likely from a \`call\` step.`, ...frames].join('\n'));
  });
}
