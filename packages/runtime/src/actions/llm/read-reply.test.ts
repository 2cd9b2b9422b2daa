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
  (json) => `Sure: ${json}\n\nTell me if you need more [1].`,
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
      if (!reply.includes('think>')) expect(readReply(reply, undefined)).toEqual({ output: reply });
    }),
    { seed: 8, numRuns: 1000 },
  );
});

const PLACE = { type: 'object', properties: { city: { type: 'string' } } };
const [LUND, OSLO] = ['{"city": "Lund"}', '{"city": "Oslo"}'];

test.each([
  `${LUND}\n\nAnything else?`,
  `Here is the result in JSON format: ${LUND}.`,
  `As [1] says, with {name} filled in:\n${LUND}\n- [ ] to check`,
  `${LUND}\nOnce more:\n${fence(LUND)}`,
  `The schema is ${JSON.stringify(PLACE)}, so:\n${LUND}`,
  `<think>For example ${OSLO}</think><think>No.</think>Done: ${LUND}`,
  `[THINK]${OSLO}[/THINK]${LUND}`,
])('reads the one value in %j', (reply) => {
  expect(readReply(reply, PLACE)).toEqual({ output: { city: 'Lund' } });
});

test.each([
  `${fence(OSLO)}\nOr rather:\n${fence(LUND)}`,
  `${fence(OSLO)}\nOr rather:\n${fence('{"city": "Lund",}')}`,
  `${fence(OSLO)}\nOr rather: {city: 'Lund'}`,
  `${fence(OSLO)}\nOr rather:\n\`\`\`json\n{"city": "Lu`,
  `${LUND}\nI left out ["zip"].`,
  `For example:\n${fence(OSLO)}\nSend me the address.`,
  `${OSLO}\nWait, that is the sender's city.`,
  `${fence(OSLO)}\nThat is only a sample.`,
  `The format is:\n${fence(OSLO)}`,
  `Something like ${OSLO}`,
  `${OSLO}\nHmm, the letter names Lund.`,
  `${fence(OSLO)}\nRevised:\n${fence('city: Lund', 'yaml')}`,
  JSON.stringify(PLACE.properties),
  '{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}',
  '{"type": "object", "properties": {"city": {"type": "string"}}, "city": "Lund"}',
  `${OSLO}, "zip": 1}`,
  `"address": ${OSLO}`,
  'Nothing is known of it [1].',
  JSON.stringify(PLACE),
  fence(JSON.stringify(PLACE)),
  '{"type": "object", "properties": {"city": "Lund"}}',
  '{"properties": {"city": "Lund"}}',
])('asks again after %j', (reply) => {
  expect(readReply(reply, PLACE).unreadable).toEqual(expect.any(String));
});

test('an answer may be a schema, if that is the task', () => {
  expect(readReply(JSON.stringify(PLACE), { type: 'object' })).toEqual({ output: PLACE });
});

test.each([
  ['<think>\nRude.\n</think>\n\nMonday.', 'Monday.'],
  ['They are rude.\n</think>\nMonday.', 'Monday.'],
  ['They are rude.</think>Monday.', 'Monday.'],
  ['They are rude. </think>\nMonday.', 'Monday.'],
  ['I will say "Monday"</think>\nMonday.', 'Monday.'],
  ['No ``` is needed.\n</think>\n\nMonday.', 'Monday.'],
  ['Monday. <think>Was that rude?</think>', 'Monday.'],
  ['◁think▷Rude.◁/think▷Monday.', 'Monday.'],
  ['<seed:think>Rude.</seed:think>Monday.', 'Monday.'],
  ['<|channel|>analysis<|message|>Rude.<|end|><|start|>assistant<|channel|>final<|message|>Monday.', 'Monday.'],
  ['There are two. <think> opens the notes.'],
  ['Hello.\n<thinking>Rude.</thinking>Monday.', 'Hello.\nMonday.'],
  ['<think>a</think>It ends with </think>.', 'It ends with </think>.'],
  ['Notes stand between <think> and </think> tags.'],
  ['They end with `</think>`, or with </think>\nand no more.'],
  [`Like this:\n${fence('<think>\nHm.\n</think>', 'xml')}`],
  [`Dates go like this:\n${fence('"2027-01-31"')}\nNo other form passes.`],
])('the text of %j', (reply, text = reply) => {
  for (const schema of [undefined, { type: 'string' }]) expect(readReply(reply, schema)).toEqual({ output: text });
});

test('thinking alone, or the schema, is no text', () => {
  for (const reply of ['<think>Rude.', '<think>Rude.</think>\n', '{"type":"string"}'])
    expect(readReply(reply, { type: 'string' })).toHaveProperty('unreadable');
  expect(readReply(fence('"Monday."'), { type: 'string' })).toEqual({ output: 'Monday.' });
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

test('prose is not reduced to its fence where the schema takes text or null', () => {
  const reply = `Dates go like this:\n${fence('"soon"')}`;
  expect(readReply(reply, { type: ['string', 'null'] })).toHaveProperty('unreadable');
  expect(readReply(reply, { enum: ['soon', 'late'] })).toEqual({ output: 'soon' });
  expect(readReply(fence('"soon"'), { type: ['string', 'null'] })).toEqual({ output: 'soon' });
});
