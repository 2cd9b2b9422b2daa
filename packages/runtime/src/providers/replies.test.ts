import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '@reweave/engine';
import { describe, expect, it } from 'vitest';
import { holdTimeouts } from '../actions/testing/held-time.ts';
import { dataDetector } from './sdk/keep-alives.ts';
import { serverThat, simulatedModels } from './testing/simulated-models.ts';

const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const delta = (fields, reason = null) => event({ choices: [{ index: 0, delta: fields, finish_reason: reason }] });
const whole = (fields, reason = 'stop') => ({
  choices: [{ index: 0, message: { role: 'assistant', content: 'OK' }, finish_reason: reason }],
  ...fields,
});
const sending = (body) => () => ({ raw: { status: 200, body } });
const words = (count) => 'parcel '.repeat(count);

describe('charges', () => {
  const counts = { prompt_tokens: 100, completion_tokens: 10 };
  const reasoning = { completion_tokens_details: { reasoning_tokens: 500 } };

  it.each([
    ['reasoning beside the completion', { ...counts, ...reasoning, total_tokens: 610 }, 100, 510],
    ['the same with no total', { ...counts, ...reasoning }, 100, 510],
    ['reasoning in the total alone', { ...counts, total_tokens: 610 }, 100, 510],
    [
      'a little reasoning beside it',
      { ...counts, completion_tokens: 900, ...reasoning, total_tokens: 1500 },
      100,
      1400,
    ],
    ['reasoning inside it', { ...counts, completion_tokens: 510, ...reasoning, total_tokens: 610 }, 100, 510],
    [
      'a cache inside the prompt',
      { ...counts, total_tokens: 110, prompt_tokens_details: { cached_tokens: 80 } },
      100,
      10,
    ],
    ['a cache beside it', { ...counts, cache_read_input_tokens: 700, cache_creation_input_tokens: 200 }, 1000, 10],
  ])('%s', async (_, usage, inputTokens, outputTokens) => {
    const { ask } = await simulatedModels({ p: {} }, sending(whole({ usage })));
    expect((await ask(['p/m'])).attempts[0].usage).toEqual({ inputTokens, outputTokens, usd: 0, unpriced: true });
  });

  it('a write to the cache, at its own rate', async () => {
    const usage = { input_tokens: 200, cache_creation_input_tokens: 800, output_tokens: 100 };
    const body = { type: 'message', content: [{ type: 'text', text: 'OK' }], stop_reason: 'end_turn', usage };
    const { ask } = await simulatedModels({ p: { type: 'anthropic' } }, sending(body));
    const { attempts } = await ask(['p/claude-sonnet-5-5']);
    expect(attempts[0].usage.usd).toBeCloseTo((200 * 2 + 800 * 2.5 + 100 * 10) / 1e6, 8);
  });

  it.each([
    ['a reset', (response) => response.destroy()],
    ['an error', (response) => response.end(event({ error: { message: 'Overloaded' } }))],
  ])('reasoning that was streamed before %s', async (_, end) => {
    const { baseUrl } = await serverThat((response) =>
      response.write(delta({ reasoning_content: 'hmm '.repeat(500) }), () => end(response)),
    );
    const { attempts } = await (await simulatedModels({ p: { baseUrl } })).ask(['p/m']);
    expect(attempts[0].usage).toMatchObject({ outputTokens: 500, estimated: true });
  });

  it('a reservation covers a prompt of digits', async () => {
    const { attempts } = await (await simulatedModels({ p: {} })).ask(['p/m'], {
      prompt: '7'.repeat(900),
      maxTokens: 5,
    });
    expect(attempts[0].size.inputTokens).toBeGreaterThan(900);
    expect(attempts[0].size.outputTokens).toBe(5);
  });
});

it.each([
  ['eos', undefined],
  ['repetition', 'EMPTY_OUTPUT'],
  ['tool_calls', 'EMPTY_OUTPUT'],
  ['time_limit', 'EMPTY_OUTPUT'],
])('the finish reason %s gives the failure %s', async (reason, kind) => {
  for (const body of [whole({}, reason), delta({ content: 'OK' }, reason)]) {
    const { ask } = await simulatedModels({ p: {} }, sending(body));
    expect((await ask(['p/m'])).failure?.kind).toBe(kind);
  }
});

describe.each([true, false])('an answer that Gemini continues, streamed: %s', (stream) => {
  async function askGemini(pieceAt) {
    const { baseUrl, requests } = await serverThat((response) => {
      const piece = pieceAt(requests.length);
      if (!piece) return response.writeHead(503).end();
      const { text, continuationToken } = piece;
      const finishReason = continuationToken ? 'CONTINUATION' : 'STOP';
      const body = {
        candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason, continuationToken }],
        usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 50 },
      };
      response.end(stream ? event(body) : JSON.stringify(body));
    });
    const { ask } = await simulatedModels({ p: { type: 'google', baseUrl, stream } });
    return { ...(await ask(['p/gemini-4-argon'])), requests };
  }

  it('is read whole, and each request is charged', async () => {
    const { text, attempts } = await askGemini((count) => ({
      text: `${count};`,
      continuationToken: count < 3 ? `t${count}` : undefined,
    }));
    expect(text).toBe('1;2;3;');
    expect(attempts).toMatchObject([{ usage: { inputTokens: 30, outputTokens: 150 } }]);
  });

  it('is charged for what came before it broke off', async () => {
    const { failure, attempts } = await askGemini((count) => count === 1 && { text: 'a', continuationToken: 't' });
    expect(failure.kind).toBe('OVERLOADED');
    expect(attempts[0].usage).toMatchObject({ inputTokens: 10, outputTokens: 50 });
  });

  it.each([
    [() => 'same', 2],
    [(count) => `t${count}`, 16],
  ])('is given up if it never ends', async (tokenAt, sent) => {
    const { failure, requests } = await askGemini((count) => ({ text: 'a', continuationToken: tokenAt(count) }));
    expect(failure.kind).toBe('TRUNCATED_OUTPUT');
    expect(requests).toHaveLength(sent);
  });
});

describe('a prompt that the server cuts', () => {
  it('is an overflow, and so is a later one that is only a little too long, until the window grows', async () => {
    let window = 1100;
    const { ask } = await simulatedModels({ p: {} }, () => ({ window }));
    const kindOf = async (count) => (await ask(['p/m'], { prompt: words(count) })).failure?.kind;
    expect([await kindOf(3000), await kindOf(700), await kindOf(600)]).toEqual([
      'CONTEXT_OVERFLOW',
      'CONTEXT_OVERFLOW',
      undefined,
    ]);
    window = 9000;
    expect(await kindOf(3000)).toBeUndefined();
  });

  it.each([
    [4096, 'CONTEXT_OVERFLOW'],
    [2047, 'CONTEXT_OVERFLOW'],
    [3999, undefined],
  ])('is known by a count at the edge of a usual window, though its words are long: %d', async (count, kind) => {
    const usage = { prompt_tokens: count, completion_tokens: 1 };
    const { ask } = await simulatedModels({ p: {} }, sending(whole({ usage })));
    expect((await ask(['p/m'], { prompt: 'replacement '.repeat(1500) })).failure?.kind).toBe(kind);
  });

  it('is not inferred from such an edge once the model has read past it', async () => {
    const counts = [4200, 4096];
    const { baseUrl } = await serverThat((response) =>
      response.end(JSON.stringify(whole({ usage: { prompt_tokens: counts.shift(), completion_tokens: 1 } }))),
    );
    const { ask } = await simulatedModels({ p: { baseUrl } });
    const failureOf = async () => (await ask(['p/m'], { prompt: 'replacement '.repeat(1500) })).failure;
    expect([await failureOf(), await failureOf(), counts]).toEqual([undefined, undefined, []]);
  });

  it('is an overflow even if the answer then runs to its limit', async () => {
    const { ask } = await simulatedModels({ p: {} }, () => ({ window: 512, fault: 'truncation' }));
    expect((await ask(['p/m'], { prompt: words(2000) })).failure.kind).toBe('CONTEXT_OVERFLOW');
  });

  it.each([
    [512, 'CONTEXT_OVERFLOW'],
    [4096, undefined],
  ])('by a few tokens is known from the window that Ollama reports: %d', async (window, kind) => {
    const reply = whole({ system_fingerprint: 'fp_ollama', usage: { prompt_tokens: 512, completion_tokens: 1 } });
    const loaded = { models: [{ name: 'm:latest', context_length: window }] };
    const { baseUrl } = await serverThat((response, { url }) =>
      response.end(JSON.stringify(url === '/api/ps' ? loaded : reply)),
    );
    const { ask } = await simulatedModels({ p: { baseUrl } });
    expect((await ask(['p/m'], { prompt: words(400) })).failure?.kind).toBe(kind);
  });

  it.each([
    ['cached tokens', words(3000), { prompt_tokens: 300, cache_read_input_tokens: 2800 }],
    [
      'cached tokens in the details',
      words(3000),
      { prompt_tokens: 300, prompt_tokens_details: { cached_tokens: 2800 } },
    ],
    ['white space and rules', `${words(200)}${' '.repeat(9000)}${'-'.repeat(9000)}`, { prompt_tokens: 400 }],
    ['long words of another script', 'достопримечательности '.repeat(300), { prompt_tokens: 900 }],
  ])('is not seen in %s', async (_, prompt, usage) => {
    const { ask } = await simulatedModels({ p: {} }, sending(whole({ usage: { ...usage, completion_tokens: 1 } })));
    expect((await ask(['p/m'], { prompt })).text).toBe('OK');
  });
});

describe('silence', () => {
  it('keep-alives are no data, wherever they are cut', () => {
    const keepAlives = ': processing\r\n\r\nevent: ping\ndata: {"type": "ping"}\n\n \n';
    expect([...keepAlives].map(dataDetector())).not.toContain(true);
    expect([keepAlives, 'data: {"choi', 'ces"'].map(dataDetector())).toEqual([false, true, true]);
    expect(['\n', '{"id"'].map(dataDetector())).toEqual([false, true]);
  });

  it('keep-alives do not hold off the hedge', async () => {
    const { baseUrl } = await serverThat((response) => response.write(': keep-alive\n\n'));
    const { ask } = await simulatedModels({ first: { baseUrl, hedge: '100ms' }, second: {} });
    expect((await ask(['first/m', 'second/m'])).model).toBe('second/m');
  });

  it('a queue at a server that answers one call at a time is no failure', async () => {
    const pass = holdTimeouts(15_000);
    const waiting = new Map();
    const script = ({ prompt }) => new Promise((answer) => waiting.set(prompt, answer));
    const { ask } = await simulatedModels({ p: { timeout: '15s' } }, script);
    const asked = Array.from({ length: 12 }, (_, place) => ask(['p/m'], { prompt: `${place}` }));
    await expect.poll(() => waiting.size).toBe(12);
    for (const [place, reply] of asked.entries()) {
      pass(10_000);
      waiting.get(`${place}`)('OK');
      const { text, failure } = await reply;
      expect(failure ?? text).toBe('OK');
    }
  });

  it('a call that hangs times out while later ones are answered', async () => {
    const { ask } = await simulatedModels({ p: { timeout: '500ms' } }, ({ prompt }) =>
      prompt === 'hang' ? { fault: 'hang' } : 'OK',
    );
    let failure: Failure | undefined;
    void ask(['p/m'], { prompt: 'hang' }).then((reply) => ({ failure } = reply));
    while (!failure) await Promise.all([ask(['p/m']), sleep(50)]);
    expect(failure.kind).toBe('TIMEOUT');
  });
});

it.each([
  ['p', 'loading', /Loading model\. The server is still starting/],
  ['p', 'auth', /Check the key in TEST_KEY\.$/],
  ['p', 'no-such-model', /Check the model's name/],
  ['ollama', 'no-such-model', /`ollama pull m`/],
])('%s: %s says what to change', async (provider, fault, advice) => {
  const { ask } = await simulatedModels({ [provider]: {} }, () => ({ fault }));
  expect((await ask([`${provider}/m`])).failure.message).toMatch(advice);
});
