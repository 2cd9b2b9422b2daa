import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { Redactor } from '../values/redactor.ts';
import { KEY, serverThat, simulatedModels } from './testing/simulated-models.ts';

const BOTH = ['first/m', 'second/m'];
const priced = { models: { 'first/m': { usdPerMillion: { input: 1e6, output: 1e6 } } } };

/** Two providers that answer with their names, of which the first is broken. */
async function pair(fault, first = {}, rest = {}) {
  const setUp = await simulatedModels({ first, second: {} }, ({ provider }) => provider, rest);
  if (fault) setUp.simulator.break('first', fault);
  return setUp;
}

describe('failover', () => {
  it.each(['cut', 'early-end', 'garbled', 'stream-error'])('uses no part of a stream that is %s', async (fault) => {
    const { text, attempts } = await (await pair(fault)).ask(BOTH);
    expect(text).toBe('second');
    expect(attempts[1].after).toEqual({ model: 'first/m', failure: attempts[0].failure });
  });

  it.each([
    ['stall', true],
    ['stall', false],
    ['hang', true],
  ])('the timeout covers the body: %s, streamed %s', async (fault, stream) => {
    const { text, attempts } = await (await pair(fault, { timeout: '200ms', hedge: false, stream })).ask(BOTH);
    expect(text).toBe('second');
    expect(attempts[0].failure).toMatchObject({ kind: 'TIMEOUT', breakerId: 'provider:first' });
  });

  it('does not let keep-alives hold a call for ever', async () => {
    const { baseUrl } = await serverThat((response) => {
      const timer = setInterval(() => response.write(': processing\n\n'), 5);
      response.on('close', () => clearInterval(timer));
    });
    const { failure } = await (await pair(undefined, { baseUrl, timeout: '100ms' })).ask(['first/m']);
    expect(failure.kind).toBe('TIMEOUT');
  });

  it('takes a finished stream whose connection stays open', async () => {
    const chunk = { choices: [{ index: 0, delta: { content: 'whole' }, finish_reason: 'stop' }] };
    const { baseUrl } = await serverThat((response) =>
      response.write(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`),
    );
    expect((await (await pair(undefined, { baseUrl })).ask(BOTH)).text).toBe('whole');
  });

  it('refuses a reply that is far past the limit on one output', async () => {
    const { ask } = await pair({ text: 'x'.repeat(100_000) }, {}, { limits: { valueBytes: 1024 } });
    expect((await ask(['first/m'])).failure.kind).toBe('TRUNCATED_OUTPUT');
  });

  it('sends refused content nowhere else', async () => {
    const { ask, callsTo } = await pair('refusal');
    expect((await ask(BOTH)).failure.kind).toBe('CONTENT_FILTER');
    expect(callsTo('second')).toEqual([]);
  });

  it('passes over a model that asked for a wait, and says how long is left', async () => {
    const { ask, callsTo } = await pair({ fault: 'rate-limit', waitMs: 600_000 });
    await ask(BOTH);
    const { attempts } = await ask(BOTH);
    expect(callsTo('first')).toHaveLength(1);
    expect(attempts).toMatchObject([
      { model: 'second/m', after: { model: 'first/m', failure: { kind: 'CIRCUIT_OPEN' } } },
    ]);
    expect(attempts[0].after.failure.retryAfterMs).toBeGreaterThan(500_000);
  });

  it('lets a try through once it has sat out the wait that a failed probe was given', async () => {
    const { ask, breakers, simulator } = await pair({ fault: 'rate-limit', waitMs: 100 });
    breakers.get('first/m').force('HALF_OPEN', { by: 'test', reason: 'Set-up.' });
    const { failure } = await ask(['first/m']);
    simulator.mend('first');
    // A timer may fire a millisecond early by the clock that the breaker reads.
    const until = Date.now() + failure.retryAfterMs;
    while (Date.now() < until) await sleep(until - Date.now());
    expect((await ask(['first/m'])).text).toBe('first');
    expect(breakers.get('first/m').state).toBe('CLOSED');
  });

  it('ends with its signal, counting against nothing', async () => {
    const { ask, breakers, callsTo } = await pair('hang');
    const stop = new AbortController();
    const asked = ask(BOTH, { signal: stop.signal });
    await expect.poll(() => callsTo('first')).toHaveLength(1);
    stop.abort();
    const { failure, attempts } = await asked;
    expect(failure).toEqual({ kind: 'TIMEOUT', message: expect.any(String) });
    expect(attempts).toMatchObject([{ ended: true, failure }]);
    expect(breakers.get('first').circuit.consecutiveFailures).toBe(0);
  });

  it('records the loser of a hedge as abandoned, and charges it', async () => {
    const { text, attempts } = await (await pair('hang', { hedge: '100ms' }, priced)).ask(BOTH);
    expect(text).toBe('second');
    expect(attempts).toMatchObject([
      { abandoned: true, usage: { usd: 2, estimated: true } },
      { after: { model: 'first/m' } },
    ]);
    expect(attempts[0].failure).toBeUndefined();
  });
});

describe('breakers', () => {
  async function firstCallsAfterSeven(fault, first) {
    const { ask, callsTo, breakers } = await pair(fault, first);
    for (let walk = 0; walk < 7; walk += 1) expect((await ask(BOTH)).text).toBe('second');
    return [callsTo('first').length, ...['first', 'first/m', 'second'].map((name) => breakers.get(name).state)];
  }

  it("an out-of-credit 400 benches the provider, and a malformed request's 400 does not", async () => {
    const malformed = { raw: { status: 400, body: { error: { message: 'messages: at least one is required' } } } };
    expect(await firstCallsAfterSeven('quota', { type: 'anthropic' })).toEqual([5, 'OPEN', 'CLOSED', 'CLOSED']);
    expect(await firstCallsAfterSeven(malformed, { type: 'anthropic' })).toEqual([7, 'CLOSED', 'CLOSED', 'CLOSED']);
  });

  it('BC-FAIL-004: a failure counts against one failure domain at most', async () => {
    expect(await firstCallsAfterSeven('server-error')).toEqual([5, 'OPEN', 'CLOSED', 'CLOSED']);
    expect(await firstCallsAfterSeven('rate-limit')).toEqual([5, 'CLOSED', 'OPEN', 'CLOSED']);
    expect(await firstCallsAfterSeven('overflow')).toEqual([7, 'CLOSED', 'CLOSED', 'CLOSED']);
  });
});

describe('the record', () => {
  it('the provider sees exactly the recorded attempts', async () => {
    const { ask, simulator } = await pair('server-error');
    simulator.break('second', 'overload');
    const { failure, attempts } = await ask([...BOTH, 'first/m']);
    expect(simulator.calls.map(({ provider }) => `${provider}/m`)).toEqual(BOTH);
    expect(attempts.map(({ model }) => model)).toEqual(BOTH);
    expect(failure.causes).toEqual(attempts.map(({ model, failure }) => ({ model, failure })));
  });

  it('every attempt is charged, and fallback does not go around the budget', async () => {
    const { ask, callsTo } = await pair({ fault: 'truncation', usage: { input: 3, output: 4 } }, {}, priced);
    const { failure, attempts } = await ask(BOTH, { allowedCalls: 1 });
    expect(attempts).toMatchObject([{ usage: { usd: 7 } }]);
    expect(failure.kind).toBe('BUDGET_EXCEEDED');
    expect(callsTo('second')).toEqual([]);
  });

  it.each([{ usage: false }, { fault: 'cut' }])('estimates the usage of %j', async (reply) => {
    const { attempts } = await (await pair(reply, {}, priced)).ask(['first/m']);
    expect(attempts[0].usage).toEqual({ inputTokens: 2, outputTokens: 2, usd: 4, estimated: true });
  });

  it.each(['rate-limit', 'server-error', 'overflow', 'reset'])('charges nothing for %s', async (fault) => {
    const { attempts } = await (await pair(fault, {}, priced)).ask(['first/m']);
    expect(attempts).toMatchObject([{ ended: true, usage: undefined }]);
  });
});

describe('keys', () => {
  it('no key is in an error, in a URL or where the message is cut', async () => {
    const message = `See /v1?key=${KEY}. ${'x'.repeat(360)} ${KEY} ${KEY}`;
    const { ask, breakers } = await pair({ raw: { status: 401, body: { error: { message } } } });
    const told = JSON.stringify([await ask(['first/m']), breakers.get('first').circuit]);
    expect(told).toContain('?key=[redacted]');
    expect(told).not.toContain(KEY.slice(0, 4));
  });

  it.each([undefined, '  ', 'pasted…key'])('a key that is %j names its variable, and sends nothing', async (value) => {
    const { ask, simulator } = await pair(undefined, { apiKeyEnv: 'OTHER_KEY' }, { env: { OTHER_KEY: value } });
    const { failure } = await ask(['first/m']);
    expect(failure).toMatchObject({ kind: 'AUTH', message: expect.stringContaining('OTHER_KEY') });
    expect(simulator.calls).toEqual([]);
  });

  it('a breaker does not keep a secret that an error echoes from the prompt', async () => {
    const { ask, breakers } = await pair({ raw: { status: 500, body: 'Could not parse: open sesame' } });
    await ask(['first/m'], { redactor: new Redactor(['open sesame']) });
    expect(breakers.get('first').circuit.lastError).toBe('HTTP 500: Could not parse: [redacted]');
  });

  it('follows no redirect', async () => {
    const { simulator } = await pair();
    const location = `${simulator.baseUrl('elsewhere')}/chat/completions`;
    const { ask } = await pair({ raw: { status: 307, headers: { location }, body: '' } });
    expect((await ask(['first/m'])).failure).toMatchObject({ kind: 'NETWORK', retryable: false });
    expect(simulator.calls).toEqual([]);
  });
});
