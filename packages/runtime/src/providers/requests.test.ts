import { describe, expect, it } from 'vitest';
import { isStrict, takesNatively } from './sdk/native-schema.ts';
import { KEY, serverThat, simulatedModels } from './testing/simulated-models.ts';

const OPEN = { type: 'object', properties: { total: { type: 'number' } } };
const CLOSED = { ...OPEN, required: ['total'], additionalProperties: false };
const ANSWER = JSON.stringify({ choices: [{ index: 0, message: { content: 'OK' }, finish_reason: 'stop' }] });
const holding = (property) => ({ ...CLOSED, properties: { total: property } });
const refusal = (message, status = 400) => ({ raw: { status, body: { error: { message } } } });

describe('structured output', () => {
  it.each([
    ['openai', 'gpt-6.1-sol'],
    ['openai', 'gpt-5.5-pro'],
    ['anthropic', 'claude-sonnet-5-5'],
    ['google', 'gemini-3.8-flash'],
    ['groq', 'openai/gpt-oss-120b'],
    ['openai-compatible', 'qwen3'],
  ])('is sent to %s for %s', async (type, name) => {
    const { ask, simulator } = await simulatedModels({ p: { type } }, () => '{"total":1}');
    const { text, attempts } = await ask([`p/${name}`], { schema: CLOSED });
    expect(text).toBe('{"total":1}');
    expect(simulator.calls).toMatchObject([{ schema: { properties: CLOSED.properties } }]);
    expect(attempts).toMatchObject([{ sent: { schema: CLOSED }, received: { text, streamed: true } }]);
  });

  it.each([
    ['a closed object', CLOSED, 'openai groq anthropic google openai-compatible strict'],
    ['an open object', OPEN, 'openai groq openai-compatible'],
    ['an optional field', { ...CLOSED, required: [] }, 'openai groq anthropic google openai-compatible'],
    ['a list', { type: 'array', items: { type: 'string' } }, 'anthropic google openai-compatible'],
    ['any object', { type: 'object' }, 'openai-compatible'],
    ['anything', {}, ''],
    ['a field that is required and not declared', { ...OPEN, required: ['other'] }, ''],
    ['a condition', { ...OPEN, not: { required: ['total'] } }, ''],
    ['a long integer', holding({ const: 2n ** 64n }), ''],
    // Ollama 0.24 answers the first with a 500, and its server crashes on the second.
    ['a pattern with no anchors', holding({ type: 'string', pattern: 'ORD-[0-9]+' }), ''],
    ['a look-ahead', holding({ type: 'string', pattern: '^(?!x)[a-z]+$' }), ''],
  ])('takes %s as written only where it can be', (_, schema, takers) => {
    const types = ['openai', 'groq', 'anthropic', 'google', 'deepseek', 'openai-compatible'];
    const taking = types.filter((type) => takesNatively(type, schema));
    expect([...taking, ...(isStrict(schema) ? ['strict'] : [])].join(' ')).toBe(takers);
  });

  it.each([
    ['by name', refusal('This response_format type is unavailable now'), [true, false, false, false]],
    ['with a 501', refusal('json_schema is not implemented', 501), [true, false, false, false]],
    ['with no reason', refusal('Bad request'), [true, false, false, false]],
    ['for one schema', { fault: 'bad-schema' }, [true, false, false, true, false]],
  ])('is left out once a server has refused it %s', async (_, reply, withSchema) => {
    const { ask, simulator } = await simulatedModels({ p: {} }, ({ schema }) => (schema ? reply : 'OK'), {
      breaker: { threshold: 1 },
    });
    const replies = [];
    for (const schema of [CLOSED, CLOSED, OPEN]) replies.push(await ask(['p/m'], { schema }));
    expect(replies.map(({ text }) => text)).toEqual(['OK', 'OK', 'OK']);
    expect(replies[0].attempts.map(({ failure }) => failure?.kind)).toEqual(['INVALID_REQUEST', undefined]);
    expect(simulator.calls.map(({ schema }) => schema !== undefined)).toEqual(withSchema);
  });

  it('is kept where the request was refused for another reason', async () => {
    const script = ({ prompt }) => (prompt === 'bad' ? refusal('Bad request') : 'OK');
    const { ask, simulator } = await simulatedModels({ p: {} }, script);
    expect((await ask(['p/m'], { schema: CLOSED, prompt: 'bad' })).failure.kind).toBe('INVALID_REQUEST');
    await ask(['p/m'], { schema: CLOSED });
    expect(simulator.calls.map(({ schema }) => schema !== undefined)).toEqual([true, false, true]);
  });
});

describe('a reasoning model on Azure', () => {
  async function azure(type, query = '') {
    const { baseUrl, requests } = await serverThat((response, { body }) => {
      const message =
        ('max_tokens' in body && "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.") ||
        ('temperature' in body && "Unsupported value: 'temperature' does not support 0.2 with this model.");
      response.writeHead(message ? 400 : 200).end(message ? JSON.stringify({ error: { message } }) : ANSWER);
    });
    const { ask } = await simulatedModels({ azure: { type, baseUrl: baseUrl + query, stream: false } });
    return { requests, ask: (name) => ask([`azure/${name}`], { maxTokens: 50, temperature: 0.2 }) };
  }

  it('is sent what it takes, at an address with an API version', async () => {
    const { ask, requests } = await azure('openai-compatible', '?api-version=2025-04-01');
    expect((await ask('gpt-5.4-mini')).text).toBe('OK');
    expect(requests).toMatchObject([
      {
        url: '/v1/chat/completions?api-version=2025-04-01',
        headers: { 'api-key': KEY },
        body: { max_completion_tokens: 50 },
      },
    ]);
  });

  it.each(['openai', 'openai-compatible'])(
    "is known by its refusals under a deployment's name, as %s",
    async (type) => {
      const { ask, requests } = await azure(type);
      expect((await ask('prod')).text).toBe('OK');
      expect((await ask('prod')).attempts).toHaveLength(1);
      expect(requests.at(-1).body.max_completion_tokens).toBe(50);
    },
  );
});

it('tells the Responses API to store nothing', async () => {
  const { baseUrl, requests } = await serverThat((response) => response.writeHead(500).end());
  await (await simulatedModels({ p: { type: 'openai', baseUrl } })).ask(['p/gpt-5.5-pro']);
  expect(requests).toMatchObject([{ url: '/v1/responses', body: { store: false } }]);
});

it('goes through the proxy that the environment names', async () => {
  const proxy = await serverThat((response) => response.end(ANSWER));
  const env = { HTTP_PROXY: new URL(proxy.baseUrl).origin };
  const { ask } = await simulatedModels({ p: { baseUrl: 'http://models.test/v1' } }, undefined, { env });
  expect((await ask(['p/m'])).text).toBe('OK');
  expect(proxy.requests).toMatchObject([{ url: 'http://models.test/v1/chat/completions' }]);
});
