import { describe, expect, it, vi } from 'vitest';
import { KEY, simulatedModels } from './testing/simulated-models.ts';

const usage = { input: 1000, output: 200 };
const local = { 'p/qwen3': { usdPerMillion: { input: 2, output: 5 } } };

/** With the list price, in dollars, of 1,000 tokens in and 200 out. */
const TYPES = [
  ['openai', 'gpt-4o', 'chat', 0.0045],
  ['openai', 'gpt-5-pro', 'responses', 0.039],
  ['anthropic', 'claude-sonnet-4-5', 'anthropic', 0.006],
  ['google', 'gemini-2.5-flash', 'google', 0.0008],
  ['deepseek', 'deepseek-v3.2-exp', 'chat', 0.000352],
  ['groq', 'llama-3.3-70b-versatile', 'chat', 0.000748],
  ['openai-compatible', 'qwen3', 'chat', 0.003],
];

const KINDS = {
  'rate-limit': 'RATE_LIMIT',
  overload: 'OVERLOADED',
  'server-error': 'SERVER_ERROR',
  auth: 'AUTH',
  quota: 'QUOTA',
  'no-such-model': 'MODEL_UNAVAILABLE',
  overflow: 'CONTEXT_OVERFLOW',
  truncation: 'TRUNCATED_OUTPUT',
  refusal: 'CONTENT_FILTER',
  empty: 'EMPTY_OUTPUT',
  reset: 'NETWORK',
  cut: 'NETWORK',
  garbled: 'SERVER_ERROR',
  'stream-error': 'OVERLOADED',
};

describe.each(
  TYPES.flatMap((row) => [
    [...row, true],
    [...row, false],
  ]),
)('%s, %s (%s format, $%d), streamed: %s', (type, name, format, usd, stream) => {
  const model = `p/${name}`;

  it('answers, with its usage and cost, and prints nothing', async () => {
    const printed = [vi.spyOn(console, 'warn'), vi.spyOn(console, 'info'), vi.spyOn(process, 'emitWarning')];
    const { ask, simulator } = await simulatedModels({ p: { type, stream } }, () => ({ text: 'héllo 世界', usage }), {
      models: local,
    });
    const { text, attempts } = await ask([model], { system: 'Be brief.', maxTokens: 300, temperature: 0.5 });
    expect(text).toBe('héllo 世界');
    expect(attempts).toMatchObject([{ model, failure: undefined }]);
    expect(attempts[0].usage).toEqual({ inputTokens: 1000, outputTokens: 200, usd: expect.closeTo(usd, 5) });
    expect(simulator.calls).toMatchObject([
      { model: name, format, stream, key: KEY, prompt: 'Say it.', system: 'Be brief.', maxTokens: 300 },
    ]);
    for (const spy of printed) expect(spy).not.toHaveBeenCalled();
  });

  it('reads each fault in its own format, with one request each', async () => {
    const expected = { ...KINDS, 'early-end': stream ? 'NETWORK' : 'SERVER_ERROR' };
    const { ask, simulator } = await simulatedModels(
      { p: { type, stream } },
      (call) => ({ text: 'An answer.', fault: call.prompt }),
      { breaker: { threshold: 100 } },
    );
    const seen = {};
    for (const fault of Object.keys(expected)) seen[fault] = (await ask([model], { prompt: fault })).failure?.kind;
    expect(seen).toEqual(expected);
    expect(simulator.calls).toHaveLength(Object.keys(expected).length);
  });

  it('reads the wait that a rate limit asks for', async () => {
    const { ask } = await simulatedModels({ p: { type, stream } }, () => ({ fault: 'rate-limit', waitMs: 30_000 }));
    expect((await ask([model])).failure).toMatchObject({ retryAfterMs: 30_000, breakerId: `model:${model}` });
  });
});
