/**
 * An uncaught error's kind and stack. Its message may quote a secret, so that is left out.
 * @param {unknown} error
 */
export function describeStray(error) {
  const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
  return [`Work goes on after an uncaught ${error instanceof Error ? error.name : typeof error}.`, ...frames].join(
    '\n',
  );
}
