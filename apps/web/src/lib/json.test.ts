import { expect, test } from 'vitest';
import { printJson, tryParseJson } from './json.ts';

test('pasted JSON may carry a byte-order mark, and broken JSON says so', () => {
  expect(tryParseJson('\uFEFF{"a": 1}\r\n')).toEqual({ value: { a: 1 } });
  expect(tryParseJson('{"a":').problem).toMatch(/not JSON/);
});

test('a long integer keeps its digits when typed and when shown', () => {
  const { value } = tryParseJson('{"id": 1234567890123456789}');
  expect(value).toEqual({ id: 1234567890123456789n });
  expect(printJson(value)).toBe('{\n  "id": 1234567890123456789\n}');
});
