import { ReweaveError } from '@reweave/engine';

/** A value of the API as it is typed on a command line: `provide-output` for `PROVIDE_OUTPUT`. */
export function asTyped(value: string): string {
  return value.toLowerCase().replaceAll('_', '-');
}

export function parseChoice<Value extends string>(word: string, values: readonly Value[], what: string): Value {
  const value = values.find((each) => asTyped(each) === asTyped(word.trim()));
  if (value) return value;
  throw new ReweaveError(
    'BAD_USER_INPUT',
    `The ${what} cannot be "${word}". Use one of: ${values.map(asTyped).join(', ')}.`,
  );
}
