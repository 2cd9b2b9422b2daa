import { describe, expect, test } from 'vitest';
import { bench, listen, outcomeOf } from './testing/bench.ts';

const JSON_TYPE = { 'content-type': 'application/json' };

describe('http', () => {
  test('sends JSON, with one key for all tries and another for other work and for the undo', async () => {
    const { url, requests } = await listen((response) => response.writeHead(201, JSON_TYPE).end('{"id":"a/b"}'));
    const node = {
      http: { url: `${url}/notes`, headers: { 'X-Name': '{{ input.name }}' }, body: { text: '{{ input }}' } },
      undo: { http: { method: 'DELETE', url: `${url}/notes/{{ output.id }}` } },
    };
    const { perform, undo } = await bench(node, { input: { name: '世界' } });
    const { output } = await perform();
    await perform({ attempt: 2 });
    await perform({ key: 'a#2' });
    expect([await undo(output), await undo(output)]).toEqual([undefined, undefined]);

    expect(requests[0]).toMatchObject({ method: 'POST', body: '{"text":{"name":"世界"}}', headers: JSON_TYPE });
    expect(Buffer.from(requests[0].headers['x-name'], 'latin1').toString()).toBe('世界');
    expect(requests[3]).toMatchObject({ method: 'DELETE', url: '/notes/a%2Fb' });
    const keys = requests.map(({ headers }) => headers['idempotency-key']);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3, 3]);
    expect(await undo(undefined)).toMatchObject({
      unbuildable: true,
      message: expect.stringMatching(/there is no output/),
    });
  });

  test('sends text as it is, and a form if the header says so', async () => {
    const { url, requests } = await listen((response) => response.end());
    await outcomeOf({ http: { url, body: 'a "b"' } });
    await outcomeOf({
      http: { url, body: { a: 'x&y', n: 1 }, headers: { 'Content-Type': 'application/x-www-form-urlencoded' } },
    });
    expect(requests.map(({ body }) => body)).toEqual(['a "b"', 'a=x%26y&n=1']);
  });

  test('sends nothing if a header would become two', async () => {
    const { url, requests } = await listen((response) => response.end());
    const { failure } = await outcomeOf({ http: { url, headers: { a: '{{ input }}' } } }, { input: 'x\r\nb: y' });
    expect(failure).toMatchObject({
      unbuildable: true,
      didNothing: true,
      message: expect.stringMatching(/line break/),
    });
    expect(requests).toEqual([]);
  });

  test.each([
    [200, JSON_TYPE, '"text"', 'text'],
    [200, JSON_TYPE, 'not json', 'not json'],
    [200, {}, '[1]', [1]],
    [200, {}, '42', '42'],
    [303, { location: '/made' }, '', ''],
  ])('reads %i %j %j', async (status, headers, body, output) => {
    const { url } = await listen((response) => response.writeHead(status, headers).end(body));
    expect(await outcomeOf({ http: { url, method: 'POST' } })).toEqual({ type: 'output', output });
  });

  test.each([
    [
      429,
      { 'retry-after': '2' },
      '',
      { kind: 'RATE_LIMIT', message: 'HTTP 429.', didNothing: true, retryAfterMs: 2000 },
    ],
    [503, {}, 'busy', { kind: 'OVERLOADED', message: 'HTTP 503: busy', didNothing: true }],
    [500, {}, 'oops', { kind: 'ACTION_FAILED', message: 'HTTP 500: oops' }],
    [404, {}, '', { kind: 'ACTION_FAILED', message: 'HTTP 404.', retryable: false }],
    [
      301,
      { location: '/new' },
      '',
      { kind: 'ACTION_FAILED', message: expect.stringMatching(/redirects to \/new/), retryable: false },
    ],
    [
      409,
      {},
      '{"failure":{"message":"m","blockedOn":"b"}}',
      { kind: 'BLOCKED', message: 'm', blockedOn: 'b', didNothing: true },
    ],
  ])('fails on %i', async (status, headers, body, failure) => {
    const { url } = await listen((response) => response.writeHead(status, headers).end(body));
    expect((await outcomeOf({ http: { url, method: 'POST' } })).failure).toStrictEqual(failure);
  });

  test('did nothing if it never connected', async () => {
    const { url, close } = await listen(() => {});
    close();
    expect((await outcomeOf({ http: { url } })).failure).toMatchObject({ kind: 'ACTION_FAILED', didNothing: true });
  });

  test.each([
    ['is reset', (response) => response.socket.resetAndDestroy(), undefined],
    [
      'is cut in the body',
      (response) => response.writeHead(200, { 'content-length': 9 }).write('a', () => response.destroy()),
      undefined,
    ],
    ['stalls in the body', (response) => response.write('a'), '200ms'],
  ])('has an unknown outcome if the connection %s', async (_, answer, timeout) => {
    const { url } = await listen(answer);
    const { failure } = await outcomeOf({ http: { url, method: 'POST' }, timeout });
    expect(failure).toEqual({ kind: 'OUTCOME_UNKNOWN', message: expect.any(String) });
  });

  test('stops reading at the limit', async () => {
    const { url } = await listen((response) => response.write('x'.repeat(2000)));
    const { failure } = await outcomeOf({ http: { url } }, { config: { limits: { valueBytes: '1KiB' } } });
    expect(failure.message).toMatch(/over the limit of 1 KiB/);
  });
});
