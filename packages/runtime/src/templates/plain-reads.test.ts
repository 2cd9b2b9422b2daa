import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compile } from './compile.ts';
import { readsInTemplate } from './plain-reads.ts';

function outcome(read) {
  try {
    return read()
      .map((one) => JSON.stringify(one))
      .sort();
  } catch ({ message }) {
    return message;
  }
}

test('it finds what the parser finds, and refuses what that refuses', () => {
  const path = [
    'input',
    'needs.a-b',
    'needs.a-',
    'with.x.size',
    'item.0',
    'vars["a"]',
    'inputs.a',
    'input.true',
    'input.',
  ];
  const filters = ['', '', ' | upcase', '|nope', ' | default: vars.b', ' | append: "}}"', " | append: '", ' |', ' -'];
  const output = fc
    .tuple(fc.constantFrom('{{', '{{ ', '{{- ', '{{{'), fc.constantFrom(...path), fc.constantFrom(...filters))
    .map((parts) => `${parts.join('')}}}`);
  const part = fc.oneof(output, output, fc.constantFrom('a ', '}}', '{', '"', '{{', '{% assign item = 1 %}'));
  const holds = (parts) => {
    const text = parts.join('');
    expect(outcome(() => readsInTemplate(text))).toEqual(outcome(() => compile(text).reads));
  };
  fc.assert(fc.property(fc.array(part, { maxLength: 3 }), holds), { seed: 19, numRuns: 1000 });
});
