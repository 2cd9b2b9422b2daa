import { expect, test } from 'vitest';
import { renderCondition } from './condition.ts';
import { renderJson } from './render.ts';

const input = {
  ...{ yes: true, no: false, word: 'false', n: 5, digits: '5', none: null, and: 'x or (y)' },
  ...{ tags: ['a', 'b'], ids: [1, 2], nothing: [], long: 12345678901234567891n, day: '2027-03-01' },
};
const scope = {
  names: { input, needs: { gone: null, fallback: { a: 1 }, ran: { a: 1 } } },
  skipped: ['gone', 'fallback'],
  limits: { valueBytes: 10_000, nesting: 10 },
  secret: () => 'hush',
};

test.each([
  ['true', true],
  ['{{ input.no }}\n', false],
  ['not input.n == 4', true],
  ['(input.no and input.no) or input.yes', true],
  ['input.no and (input.no or input.yes)', false],
  ['not (input.yes or input.no)', false],
  ['input.n>=5 and input.n<5.5 and input.n != -5', true],
  ['input.and == "x or (y)"', true],
  ['input["and"] contains \'or\'', true],
  ['input.tags contains "b"', true],
  ['input.nothing contains 1', false],
  ['input.tags | size > 1', true],
  ['(input.digits | plus: 0) == input.n', true],
  ['input.day < "2027-10-01"', true],
  ['input.long == "12345678901234567891"', true],
  ['input.long > 12345678901234567890', true],
  ['input.absent | default: false', false],
  ['input.absent == nil and null == input.none and input.absent == blank', true],
  ['input.absent != nil and input.absent > 1', false],
  ['input.nothing == empty and input.tags != empty', true],
  ['input.none == "a"', false],
  ['needs.ran == needs.fallback', true],
  ['needs.gone.a.b == 1 or needs.fallback.b == 1', false],
  ['secrets.KEY == "hush"', true],
])('%s is %s', (condition, answer) => {
  expect(renderCondition(condition, scope)).toBe(answer);
});

test.each([
  ['input.word', 'input.word is "false", which is neither true nor false'],
  ['input.yes and input.n', 'input.n is 5, which is neither'],
  ['not input.none', 'is null, which is neither'],
  ['input.absent', 'there is no input.absent'],
  ['input.absent == 1', 'there is no input.absent'],
  ['needs.ran.b != 1', 'there is no needs.ran.b'],
  ['input.digits == 5', '"5" == 5, which would be a guess. "| plus: 0"'],
  ['input.digits > 4', 'would be a guess'],
  ['input.digits > "10"', 'plus: 0'],
  ['input.word == false', 'would be a guess'],
  ['input.none > 100', '!= nil'],
  ['input.ids contains "1"', 'would be a guess'],
  ['input.n contains 5', 'would be a guess'],
  ['input.yes or input.no and input.no', 'mixes and with or'],
  ['(input.yes', 'a bracket is not closed'],
  ['input.n = 5', 'Write ==.'],
  ['input.yes && input.no', 'Write and.'],
  ['!input.yes', 'Write not.'],
  ['1 < input.n < 9', '"<" is out of place'],
  ['input.n >', 'a value is missing'],
  ['input.yes AND input.no', 'is not one value'],
  ['input.word == "false', 'a quote is not closed'],
  ['{{ input.n }} == {{ input.n }}', 'all of it within one'],
  [`${'('.repeat(9999)}true`, 'nested more than'],
])('%# is never guessed', (condition, cause) => {
  expect(() => renderCondition(condition, scope)).toThrow(cause);
});

test("a path into a skipped node gives its default's value, or else null", () => {
  const paths = ['gone.a.b', 'fallback.a', 'fallback.b.c', 'fallback.a.b'].map((path) => `{{ needs.${path} }}`);
  expect(renderJson(paths, scope)).toEqual([null, 1, null, null]);
});
