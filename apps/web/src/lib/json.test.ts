import { expect, test } from 'vitest';
import { parseJson, printJson, skeletonOf } from './json.ts';

test('a skeleton has every field that a schema names, with its default or first choice', () => {
  const schema = {
    required: ['verdict', 'constructor'],
    properties: {
      verdict: { enum: ['approve', 'reject'] },
      score: { type: 'number' },
      tags: { type: 'array' },
      branch: { default: 'main' },
    },
  };
  expect(skeletonOf(schema)).toEqual({ verdict: 'approve', score: 0, tags: [], branch: 'main', constructor: '' });
});

test('pasted JSON may carry a byte-order mark, and broken JSON says so', () => {
  expect(parseJson('\uFEFF{"a": 1}\r\n')).toEqual({ value: { a: 1 } });
  expect(parseJson('{"a":').problem).toMatch(/not JSON/);
});

test('a long integer keeps its digits when typed and when shown', () => {
  const { value } = parseJson('{"id": 1234567890123456789}');
  expect(value).toEqual({ id: 1234567890123456789n });
  expect(printJson(value)).toBe('{\n  "id": 1234567890123456789\n}');
});
