import { describe, expect, test } from 'vitest';
import { isTooFast } from './http-pace.ts';
import { failureOf } from './http-response.ts';
import { bench, listen, outcomeOf } from './testing/bench.ts';

const typed = (type) => ({ 'content-type': type });
const FORM = 'application/x-www-form-urlencoded';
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

  const input = { said: 'a "b"\n\\&<', id: 1234567890123456789n, none: null };
  test.each([
    [
      'application/json',
      '{"a": "x{{ input.said }}", "n": [{{ input.id }}, {{ input.none }}]}',
      '{"a": "xa \\"b\\"\\n\\\\&<", "n": [1234567890123456789, null]}',
    ],
    [undefined, '{"a": {{ input.said | json }}}', '{"a": "a \\"b\\"\\n\\\\&<"}'],
    [undefined, { id: '{{ input.id }}' }, '{"id":1234567890123456789}'],
    [FORM, 'a={{ "x&y" }}&b={{ "x y" | url_encode }}', 'a=x%26y&b=x+y'],
    [FORM, { to: ['a', 'b'], lines: [{ n: 1 }] }, 'to=a&to=b&lines%5B0%5D%5Bn%5D=1'],
    [
      'text/xml',
      '<a>{{ "&" | xml_escape }}<![CDATA[{{ "<" }}]]>{{ "<b/>" | raw }}</a>',
      '<a>&amp;<![CDATA[<]]><b/></a>',
    ],
  ])('sends under %s the body %j', async (type, body, sent) => {
    const { url, requests } = await listen((response) => response.end());
    await outcomeOf({ http: { url, body, headers: type && typed(type) } }, { input });
    expect(requests[0].body).toBe(sent);
  });

  test.each([
    ['application/json', '{"n": {{ input.said }}}', /outside quotes/],
    ['application/json', '{{ input.said }}', /not valid JSON/],
    ['text/xml', '<a>{{ input.said }}</a>', /xml_escape/],
    ['multipart/form-data', { a: 1 }, /multipart/],
  ])('refuses under %s the body %j', async (type, body, message) => {
    const { url, requests } = await listen((response) => response.end());
    const { failure } = await outcomeOf({ http: { url, body, headers: typed(type) } }, { input });
    expect([failure.message, requests]).toEqual([expect.stringMatching(message), []]);
  });

  test("keeps the author's headers with their origin, and records the answer without cookies", async () => {
    const other = await listen((response) => response.writeHead(200, { 'set-cookie': 'a=1', etag: 'e' }).end('file'));
    const own = await listen((response, { url }) =>
      response.writeHead(302, { location: url === '/' ? '/moved' : other.url }).end(),
    );
    const { perform, assignment } = await bench({ http: { url: own.url, headers: { 'X-Api-Key': 'k' } } });
    const record = {};
    assignment.recordExchange = (part) => Object.assign(record, part);
    expect((await perform()).output).toBe('file');
    expect([...own.requests, ...other.requests].map(({ headers }) => headers['x-api-key'])).toEqual([
      'k',
      'k',
      undefined,
    ]);
    expect(record.received).toMatchObject({ status: 200, headers: { etag: 'e' }, body: 'file' });
    expect(record.received.headers).not.toHaveProperty('set-cookie');
  });

  test('goes through a proxy, except to this machine', async () => {
    const proxy = await listen((response) => response.end('proxied'));
    const near = await listen((response) => response.end('direct'));
    const outputOf = async (url) => (await outcomeOf({ http: { url } }, { env: { HTTP_PROXY: proxy.url } })).output;
    expect([await outputOf('http://shop.invalid/a'), await outputOf(near.url)]).toEqual(['proxied', 'direct']);
    expect(proxy.requests.map(({ url }) => url)).toEqual(['http://shop.invalid/a']);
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
    [200, typed('text/plain; charset="windows-1252"'), Buffer.from([0x80, 0xfc]), '€ü'],
    [200, typed('application/json;charset=UTF-16LE'), Buffer.from('["é"]', 'utf16le'), ['é']],
    [303, { location: '/made' }, '', ''],
  ])('reads %i %j %j', async (status, headers, body, output) => {
    const { url } = await listen((response) => response.writeHead(status, headers).end(body));
    expect((await outcomeOf({ http: { url, method: 'POST' } })).output).toEqual(output);
  });

  test('a GET that is sent elsewhere without end has no answer', async () => {
    const { url } = await listen((response) => response.writeHead(303, { location: '/again' }).end('See other'));
    expect((await outcomeOf({ http: { url } })).failure.message).toMatch(/^HTTP 303: it redirects to \/again/);
  });

  test.each([
    ['{"error":"Too Many Requests","path":"/billing/daily/credits"}', true],
    ['Too many requests to /reports/daily/7 and /usage/per-day', true],
    ['{"message":"Slow down","limits":"10 per second, 9000 per day"}', true],
    ['{"error":{"message":"Daily request limit exceeded"}}', false],
    ['{"code":"dailyLimitExceeded"}', false],
    ['Only 100 requests per month are allowed', false],
    ['{"error":"insufficient_quota"}', false],
    ['You are out of credits', false],
  ])('a slower pace may help after the refusal %s: %s', (body, helps) => {
    expect(isTooFast(failureOf({ status: 429, headers: new Headers() }, body))).toBe(helps);
  });

  test.each([
    [
      429,
      { 'retry-after': '2' },
      '',
      { kind: 'RATE_LIMIT', message: 'HTTP 429.', didNothing: true, retryAfterMs: 2000 },
    ],
    [503, {}, 'busy', { kind: 'OVERLOADED', message: 'HTTP 503: busy' }],
    [
      503,
      { 'retry-after': '1' },
      '',
      { kind: 'OVERLOADED', message: 'HTTP 503.', didNothing: true, retryAfterMs: 1000 },
    ],
    ...[
      { 'retry-after': '60' },
      { date: 'Mon, 01 Mar 2027 00:00:00 GMT', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1803859260' },
      { 'x-ratelimit-reset': '1m0s' },
    ].map((headers) => [
      403,
      headers,
      '',
      { kind: 'RATE_LIMIT', message: 'HTTP 403.', didNothing: true, retryAfterMs: 60_000 },
    ]),
    [
      403,
      { 'x-ratelimit-remaining': '9', 'x-ratelimit-reset': '5' },
      '',
      { kind: 'ACTION_FAILED', message: 'HTTP 403.', retryable: false },
    ],
    [
      500,
      {},
      '{"error":{"message":"no stock","sku":7}}',
      { kind: 'ACTION_FAILED', message: 'HTTP 500: no stock\n\nbody:\n{"error":{"message":"no stock","sku":7}}' },
    ],
    [500, {}, '{"error":{"message":"no stock"}}', { kind: 'ACTION_FAILED', message: 'HTTP 500: no stock' }],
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
    expect((await outcomeOf({ http: { url, method: 'POST' } })).failure).toStrictEqual({ ...failure, status });
  });

  test('did nothing if it never connected', async () => {
    const { url, close } = await listen(() => {});
    close();
    expect((await outcomeOf({ http: { url } })).failure).toMatchObject({
      kind: 'ACTION_FAILED',
      didNothing: true,
      unreachable: true,
    });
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
