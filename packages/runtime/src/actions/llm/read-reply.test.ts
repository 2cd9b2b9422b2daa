import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readReply } from './read-reply.ts';

const fence = (text, label = 'json') => `\`\`\`${label}\n${text}\n\`\`\``;
const WRAPPINGS = [
  (json) => ` ${json}\n`,
  (json) => fence(json),
  (json) => `Here it is:\n\n${fence(json, '')}\nAnything else?`.replaceAll('\n', '\r\n'),
  (json) => `\`\`\`json ${json}\`\`\``,
  (json) => `<think>\nMaybe ${fence('{"draft":1}')}\n</think>${json}`,
  (json) => `First a thought.\n</think>\n\n${fence(json, 'JSON')}`,
  (json) => `${fence('print(1)', 'python')}\n${fence(json)}`,
];

test('JSON is read whole out of every usual wrapping', () => {
  const tricky = [{ code: fence('{}') }, { text: 'a </think> b' }, { text: '</think>{' }];
  fc.assert(
    fc.property(
      fc.oneof(fc.dictionary(fc.string(), fc.jsonValue()), fc.constantFrom(...tricky)),
      fc.constantFrom(...WRAPPINGS),
      (value, wrap) => {
        const json = JSON.stringify(value);
        expect(readReply(wrap(json), {})).toEqual({ output: JSON.parse(json) });
      },
    ),
    { seed: 7, numRuns: 500 },
  );
});

test('a reply that is cut anywhere in its JSON is never patched up', () => {
  const json = '{"verdict": "reject", "notes": [{"line": 12}, [1]]}';
  for (const wrap of WRAPPINGS) {
    for (let length = 0; length < json.length; length++) {
      expect(readReply(wrap(json.slice(0, length)), {}).unreadable).toMatch(/not JSON/);
    }
  }
  expect(readReply(`<think>${fence('{"draft":1}')}`, {}).unreadable).toMatch(/not JSON/);
});

test('any reply is an output or a complaint', () => {
  const unit = fc.constantFrom(
    '```',
    'json',
    '\n',
    '<think>',
    '</think>',
    '{',
    '}',
    '[',
    ']',
    '"',
    '1',
    ',',
    '\ud800',
    '"failure":',
  );
  fc.assert(
    fc.property(fc.string({ unit }), (reply) => {
      expect(readReply(reply, {})).toHaveProperty('output');
      expect(readReply(reply, undefined)).toEqual({ output: reply });
    }),
    { seed: 8, numRuns: 1000 },
  );
});

test('a model fails only to name a node that it lacks or blames', () => {
  expect(readReply('{"failure":{"blockedOn":"b","message":"m"}}', undefined).failure).toMatchObject({
    kind: 'BLOCKED',
    blockedOn: 'b',
  });
  expect(readReply('{"failure":{"message":"the pump broke"}}', {})).toEqual({
    output: { failure: { message: 'the pump broke' } },
  });
});
