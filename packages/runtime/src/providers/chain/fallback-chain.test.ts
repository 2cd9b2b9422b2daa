import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { CircuitBreakerRegistry } from '../../breakers/index.ts';
import { ClassifiedError } from '../classifier/classify.ts';
import { FallbackChainExhaustedError, ProviderFallbackChain } from './fallback-chain.ts';

const DOWN = { status: 500, body: 'Down' };
const REFUSED = { status: 400, body: 'Blocked by the content filter' };

let breakers: CircuitBreakerRegistry;
let chain: ProviderFallbackChain;
let log: string[];

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  breakers = new CircuitBreakerRegistry();
  chain = new ProviderFallbackChain(breakers);
  log = [];
});
afterEach(() => void vi.useRealTimers());

/** Answers with its provider's name, or throws `error`, after that long. */
function route(name, takesMs, { error, heardAfterMs, ...rest } = {}) {
  const call = ({ signal, heard }) =>
    new Promise((resolve, reject) => {
      log.push(`${name} at ${Date.now()}`);
      if (heardAfterMs) setTimeout(heard, heardAfterMs);
      if (takesMs === 0) return error ? reject(error) : resolve(name);
      setTimeout(() => (error ? reject(error) : resolve(name)), takesMs);
      signal.addEventListener('abort', () => reject(signal.reason));
    });
  return { model: `${name}/m`, hedgeMs: 100, call, ...rest };
}

const walk = (...routes) =>
  chain.tryProviders(routes).then(
    ({ value }) => value,
    (error) => error,
  );

async function outcomes(...walks) {
  await vi.advanceTimersByTimeAsync(10_000);
  return Promise.all(walks);
}

it('moves on without delay', async () => {
  expect(await walk(route('a', 0, { error: DOWN }), route('b', 0))).toBe('b');
  expect(log).toEqual(['a at 0', 'b at 0']);
});

it("ends in an error with every provider's cause", async () => {
  breakers.get('b').force('OPEN', { by: 'test', reason: 'Off.' });
  const error = await walk(route('a', 0, { error: DOWN }), route('b', 0));
  expect(error).toBeInstanceOf(FallbackChainExhaustedError);
  expect(error.causes).toMatchObject([
    { model: 'a/m', failure: { kind: 'SERVER_ERROR', breakerId: 'provider:a' } },
    { model: 'b/m', failure: { kind: 'CIRCUIT_OPEN', breakerId: 'provider:b' } },
  ]);
});

describe('hedging', () => {
  it('starts the next model beside a silent one, which counts against no breaker', async () => {
    expect(await outcomes(walk(route('a', 5_000), route('b', 5_000), route('c', 10)))).toEqual(['c']);
    expect(log).toEqual(['a at 0', 'b at 100', 'c at 200']);
    expect(breakers.get('a').circuit.consecutiveFailures).toBe(0);
  });

  it('does not cut off a model that is only slow, though its hedge fails', async () => {
    expect(await outcomes(walk(route('a', 900), route('b', 10, { error: DOWN }), route('c', 5_000)))).toEqual(['a']);
    expect(log).toEqual(['a at 0', 'b at 100', 'c at 110']);
  });

  it('leaves a model alone once a byte has come', async () => {
    expect(await outcomes(walk(route('a', 900, { heardAfterMs: 50 }), route('b', 10)))).toEqual(['a']);
    expect(log).toEqual(['a at 0']);
  });

  it('takes no answer from the hedge of a model that refuses the content', async () => {
    const [error] = await outcomes(walk(route('a', 150, { error: REFUSED }), route('b', 80), route('c', 10)));
    expect(error.failure.kind).toBe('CONTENT_FILTER');
    expect(log).toEqual(['a at 0', 'b at 100']);
  });

  it('tries a model that keeps losing later, and gives it its place back after a minute', async () => {
    const firstAsked = async () => {
      log = [];
      await outcomes(walk(route('a', 5_000), route('b', 10)));
      return log[0][0];
    };
    const order = [];
    for (let count = 0; count < 10; count += 1) order.push(await firstAsked());
    expect(order.join('')).toBe('aaabbbbbba');
  });
});

describe('concurrency', () => {
  it('queues for a busy provider, and does not take the queue for silence', async () => {
    const walks = [1, 2, 3, 4, 5].map(() => walk(route('a', 80, { concurrency: 2 }), route('b', 10)));
    expect(await outcomes(...walks)).toEqual(['a', 'a', 'a', 'a', 'a']);
    expect(log).toEqual(['a at 0', 'a at 0', 'a at 80', 'a at 80', 'a at 160']);
  });

  it('passes a provider that hangs within one hedge time, from its queue too', async () => {
    const walks = [1, 2, 3].map(() => walk(route('a', 5_000, { concurrency: 1 }), route('b', 10)));
    expect(await outcomes(...walks)).toEqual(['b', 'b', 'b']);
    expect(log.filter((line) => line.startsWith('b'))).toEqual(['b at 100', 'b at 100', 'b at 100']);
  });
});

describe('a half-open breaker', () => {
  beforeEach(() => breakers.get('a').force('HALF_OPEN', { by: 'test', reason: 'Set-up.' }));

  it('lets one probe through, and the rest take the next model', async () => {
    expect(await outcomes(...[1, 2, 3].map(() => walk(route('a', 50), route('b', 10))))).toEqual(['a', 'b', 'b']);
  });

  it("holds a sole route's other calls until the probe has succeeded", async () => {
    expect(await outcomes(walk(route('a', 500)), walk(route('a', 500)))).toEqual(['a', 'a']);
    expect(log).toEqual(['a at 0', 'a at 500']);
  });

  it('refuses them as an outage if the probe fails', async () => {
    const [, error] = await outcomes(walk(route('a', 50, { error: DOWN })), walk(route('a', 50)));
    expect(error.failure.kind).toBe('CIRCUIT_OPEN');
    expect(error.failure.retryAfterMs).toBeUndefined();
    expect(log).toEqual(['a at 0']);
  });

  it('gets another probe after a fault of the request itself', async () => {
    const [, second] = await outcomes(walk(route('a', 50, { error: { status: 413 } })), walk(route('a', 50)));
    expect([second, breakers.get('a').state]).toEqual(['a', 'CLOSED']);
  });

  it('stops holding a call whose signal is aborted', async () => {
    breakers.get('a').admit();
    const stop = new AbortController();
    const held = chain.tryProviders([route('a', 0)], stop).catch((reason) => reason);
    await vi.advanceTimersByTimeAsync(10);
    stop.abort('enough');
    expect(await held).toBe('enough');
  });
});

it('keeps a model that the budget refuses as a hedge for when the first has failed', async () => {
  const refusal = new ClassifiedError({ kind: 'BUDGET_EXCEEDED', message: 'No room.' });
  const call = (context) => route('b', 0, { error: Date.now() < 500 && refusal }).call(context);
  expect(await outcomes(walk(route('a', 500, { error: DOWN }), route('b', 0, { call })))).toEqual(['b']);
  expect(log).toEqual(['a at 0', 'b at 100', 'b at 500']);
});
