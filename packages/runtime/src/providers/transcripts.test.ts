import { describe, expect, test } from 'vitest';
import { Redactor } from '../values/redactor.ts';
import { serverThat, simulatedModels } from './testing/simulated-models.ts';

/** One model for each set of rules. The simulator holds each to those of its real provider. */
const MODELS = {
  'openai/gpt-4.1': 'openai',
  'responses/gpt-5-codex': 'openai',
  'anthropic/claude-sonnet-4-5': 'anthropic',
  'google/gemini-3-pro': 'google',
  'deepseek/deepseek-reasoner': 'deepseek',
  'groq/llama-4-scout': 'groq',
  'local/mistral-small': 'openai-compatible',
  'hosted/deepseek-r1': 'openai-compatible',
};
const ALL = Object.keys(MODELS);
const providers = (stream = true) =>
  Object.fromEntries(Object.entries(MODELS).map(([model, type]) => [model.split('/')[0], { type, stream }]));

const tools = [
  {
    name: 'lookup',
    description: 'Finds an order.',
    input: { type: 'object', properties: { order: { type: 'string' } } },
  },
  { name: 'docs/search', input: { oneOf: [{ required: ['a'] }, { required: ['b'] }] } },
];
const calls = [
  { name: 'lookup', arguments: { order: 'A1' } },
  { name: 'search', arguments: {} },
];
const entryOf = ({ attempts, ...turn }, ...results) => ({ turn, results });
const foreign = (...made) => ({ model: 'other/m', text: '', calls: made });

describe.each([true, false])('with stream: %s', (stream) => {
  test('a transcript goes from any model to any other, and back', async () => {
    const { ask, simulator } = await simulatedModels(providers(stream), ({ turns, results }) =>
      turns < 2 ? { reasoning: `Thought ${turns}.`, text: turns ? 'Again.' : '', calls } : results.join('|'),
    );
    const options = { anthropic: { thinking: { type: 'enabled', budget_tokens: 1024 } } };
    for (const first of ALL) {
      const opening = await ask([first], { tools, options });
      expect(opening.calls, first).toMatchObject([
        { name: 'lookup', arguments: { order: 'A1' } },
        { name: 'docs/search' },
      ]);
      for (const second of ALL) {
        const transcript = [entryOf(opening, { output: { found: 1 } }, { error: 'Down.' })];
        const middle = await ask([second], { tools, options, transcript });
        expect(middle, `${first} to ${second}`).toMatchObject({ text: 'Again.', attempts: [{}] });
        transcript.push(entryOf(middle, { output: '' }, { output: 'ok' }));
        const end = await ask([first], { tools, options, transcript });
        expect(end, `${second} back to ${first}`).toMatchObject({
          text: '{"found":1}|Error: Down.|""|ok',
          calls: [],
          attempts: [{}],
        });
        expect(simulator.calls.at(-1).messages.flatMap((message) => message.calls)).toHaveLength(4);
      }
    }
  });

  test.each(['truncation', 'cut', 'early-end'])('a reply that ends in %s is no call', async (fault) => {
    const { ask } = await simulatedModels(providers(stream), () => ({ calls, fault }));
    for (const model of ALL) expect(Object.keys(await ask([model], { tools })), model).toEqual(['failure', 'attempts']);
  });

  test('calls get ids of their own, and arguments that are no JSON say so', async () => {
    const made = [
      { id: 'x', name: 'lookup', arguments: '' },
      { id: 'x', name: 'lookup', arguments: '{"order": A1}' },
      { id: '', name: 'lookup', arguments: '{"order":9007199254740993}' },
    ];
    const { ask } = await simulatedModels(providers(stream), () => ({ calls: made }));
    const reply = await ask(['local/mistral-small'], { tools });
    expect(reply.calls).toMatchObject([
      { arguments: {} },
      { arguments: '{"order": A1}', unreadable: expect.stringContaining('not JSON') },
      { arguments: { order: 9007199254740993n } },
    ]);
    expect(new Set(reply.calls.map(({ id }) => id).filter(Boolean)).size).toBe(3);
  });
});

test('the chain fails over in the middle of a transcript', async () => {
  const { ask, simulator } = await simulatedModels(providers(), ({ turns }) =>
    turns ? 'Done.' : { calls, reasoning: 'Hm.' },
  );
  const chain = ['google/gemini-3-pro', 'anthropic/claude-sonnet-4-5'];
  const transcript = [entryOf(await ask(chain, { tools }), { output: 1 }, { output: 2 })];
  simulator.break('google', 'cut');
  expect(await ask(chain, { tools, transcript })).toMatchObject({ model: chain[1], text: 'Done.' });
});

test('odd ids, names, arguments and empty replies are put as each provider takes them', async () => {
  const { ask } = await simulatedModels(providers());
  const odd = ['functions.lookup:0', 'x'.repeat(90), 'same', 'same', ''].map((id) => ({
    id,
    name: 'no such.tool',
    arguments: '{"cut',
    unreadable: 'No JSON.',
  }));
  const transcript = [
    { turn: { ...foreign(), text: ' ' }, results: [] },
    { remark: 'Try again.' },
    { turn: foreign(...odd), results: odd.map(() => ({ error: 'No.' })) },
    { remark: 'Answer now.' },
  ];
  for (const model of ALL)
    expect(await ask([model], { tools, transcript }), model).toMatchObject({ text: 'OK', attempts: [{}] });
});

test.each(['anthropic/claude-sonnet-4-5', 'google/gemini-3-pro', 'responses/gpt-5-codex'])(
  '%s gets its signatures back, and is asked without them once they no longer hold',
  async (model) => {
    const { ask } = await simulatedModels(providers(), ({ turns }) => (turns ? 'Done.' : { calls, reasoning: 'Hm.' }));
    const entry = entryOf(await ask([model], { tools }), { output: 1 }, { output: 2 });
    entry.turn.native = JSON.parse(JSON.stringify(entry.turn.native).replace(/[\w+/]{43}=/g, 'c3RhbGU='));
    for (const _ of [1, 2]) {
      const { text, attempts } = await ask([model], { tools, transcript: [entry] });
      expect([text, ...attempts.map(({ failure }) => failure?.kind)]).toEqual(['Done.', 'INVALID_REQUEST', undefined]);
    }
  },
);

test('long integers survive in arguments that come as an object', async () => {
  const bodies = {
    anthropic:
      '{"type":"message","content":[{"type":"tool_use","id":"t","name":"lookup","input":{"order":9007199254740993}}],"stop_reason":"tool_use","usage":{"input_tokens":1,"output_tokens":1}}',
    google:
      '{"candidates":[{"content":{"parts":[{"functionCall":{"name":"lookup","args":{"order":9007199254740993}}}]},"finishReason":"STOP"}]}',
  };
  for (const [type, body] of Object.entries(bodies)) {
    const { baseUrl } = await serverThat((response) => response.end(body));
    const { ask } = await simulatedModels({ only: { type, baseUrl, stream: false } });
    expect((await ask(['only/m'], { tools })).calls).toMatchObject([{ arguments: { order: 9007199254740993n } }]);
  }
});

test('a schema goes with tools only where the model can still call them', async () => {
  const { ask, simulator } = await simulatedModels(providers());
  const schema = {
    type: 'object',
    properties: { a: { type: 'string' } },
    required: ['a'],
    additionalProperties: false,
  };
  for (const model of ALL) await ask([model], { tools, schema });
  expect(simulator.calls.filter((call) => call.schema).map(({ provider }) => provider)).toEqual([
    'openai',
    'responses',
    'anthropic',
  ]);
});

test('a later turn is sized by all that is sent, and records only what is new', async () => {
  const { ask } = await simulatedModels(providers(), () => ({ usage: false }));
  const secret = 'sk-0123456789abcdef';
  const transcript = Array.from({ length: 20 }, (_, index) => ({
    turn: foreign({ id: `c${index}`, name: 'lookup', arguments: {} }),
    results: [{ output: `${String(index).padEnd(490, '.')}${secret}${' word'.repeat(400)}` }],
  }));
  const [attempt] = (await ask(['openai/gpt-4.1'], { tools, transcript, redactor: new Redactor([secret]) })).attempts;
  expect(attempt.prompt).toMatch(/^lookup: 19\.+\[redacted\]…$/);
  expect(attempt.sent).toEqual({ earlierTurns: 20 });
  expect(attempt.size.inputTokens).toBeGreaterThan(12_000);
  expect(attempt.usage.inputTokens).toBeGreaterThan(12_000);
});

test('a transcript that a server cut to its window is an overflow', async () => {
  const { ask } = await simulatedModels(providers(), () => ({ window: 2048 }));
  const transcript = [
    { turn: foreign({ id: 'c', name: 'lookup', arguments: {} }), results: [{ output: 'some word '.repeat(3000) }] },
  ];
  expect((await ask(['local/mistral-small'], { tools, transcript })).failure.kind).toBe('CONTEXT_OVERFLOW');
});

test('messages go before the prompt, and only the latest are recorded', async () => {
  const { ask, simulator } = await simulatedModels(providers());
  const messages = [
    { role: 'user', content: 'Hello. '.repeat(1000) },
    { role: 'assistant', content: 'Hi.' },
    { role: 'assistant', content: '' },
    { role: 'system', content: 'Be kind.' },
  ];
  for (const model of ALL) {
    const { attempts } = await ask([model], { system: 'Be brief.', messages });
    expect(simulator.calls.at(-1).messages, model).toMatchObject([
      { role: 'system', text: 'Be brief.\n\nBe kind.' },
      { role: 'user' },
      { role: 'assistant', text: 'Hi.' },
      { role: 'user', text: 'Say it.' },
    ]);
    expect(attempts[0].sent).toMatchObject({ messages: messages.slice(1), earlierMessages: 1 });
  }
});

describe('options', () => {
  test.each([
    ['openai/gpt-5', { reasoning_effort: 'low' }, { reasoning_effort: 'low' }],
    ['responses/gpt-5-codex', { reasoningEffort: 'low' }, { reasoning: { effort: 'low' }, store: false }],
    [
      'anthropic/claude-sonnet-4-5',
      { thinking: { type: 'enabled', budgetTokens: 2000 } },
      { thinking: { budget_tokens: 2000 } },
    ],
    [
      'google/gemini-3-pro',
      { thinkingConfig: { thinkingLevel: 'low' }, topP: 0.5 },
      { generationConfig: { topP: 0.5, thinkingConfig: { thinkingLevel: 'low' } } },
    ],
    ['deepseek/deepseek-v4-pro', { thinking: { type: 'disabled' } }, { thinking: { type: 'disabled' } }],
    ['groq/llama-4-scout', { seed: 7 }, { seed: 7 }],
    [
      'local/qwen',
      { reasoningEffort: 'low', min_p: 0.1, top_k: 5, stop: 'END' },
      { reasoning_effort: 'low', min_p: 0.1, top_k: 5, stop: ['END'] },
    ],
  ])('reach %s', async (model, given, sent) => {
    const { ask, simulator } = await simulatedModels(providers());
    const { attempts } = await ask([model], { options: { [model.split('/')[0]]: given, hosted: { other: 1 } } });
    expect(simulator.calls[0].options).toMatchObject(sent);
    expect(simulator.calls[0].options.other).toBeUndefined();
    expect(attempts[0].ignored).toBeUndefined();
  });

  test.each([
    ['openai/gpt-5', { reasoningEfort: 'low' }, /option reasoningEfort\. Did you mean "reasoningEffort"/],
    ['openai/gpt-5', { topP: 0.5 }, /option topP\. topP is not supported for reasoning models/],
    ['anthropic/claude-sonnet-4-5', { seed: 1 }, /option seed/],
    ['anthropic/claude-sonnet-4-5', { mcpServers: [] }, /option mcpServers/],
    ['local/qwen', { model: 'other' }, /option model\. The step itself/],
  ])('%s reports that it ignores %o', async (model, given, sentence) => {
    const { ask } = await simulatedModels(providers());
    const { attempts } = await ask([model], { options: { [model.split('/')[0]]: given } });
    expect(attempts[0].ignored).toEqual([expect.stringMatching(sentence)]);
  });

  test('a wrong value is named', async () => {
    const { ask } = await simulatedModels(providers());
    const { failure } = await ask(['openai/gpt-5'], { options: { openai: { reasoningEffort: 'plenty' } } });
    expect(failure).toMatchObject({
      kind: 'INVALID_REQUEST',
      message: expect.stringMatching(/reasoningEffort: .*"low"/),
    });
  });
});
