import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { classifyProviderError } from './classify.ts';

const error = (message, rest = {}) => ({ error: { message, ...rest } });
const page = (title) => `<html><head><title>${title}</title></head><body></body></html>`;
const ending = (reason) => ({ choices: [{ message: { content: 'Half' }, finish_reason: reason }] });
const exhausted = (message, quotaId) =>
  error(message, { status: 'RESOURCE_EXHAUSTED', details: [{ violations: [{ quotaId }] }] });

/** Written after replies that providers are known to give. The readings are model-labelled. */
const READINGS = [
  [
    'CONTEXT_OVERFLOW',
    undefined,
    429,
    error('Request too large for gpt-4o in organization org-x on tokens per min (TPM): Limit 30000, Requested 45000.', {
      code: 'rate_limit_exceeded',
    }),
  ],
  [
    'CONTEXT_OVERFLOW',
    undefined,
    400,
    error('input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000'),
  ],
  [
    'CONTEXT_OVERFLOW',
    undefined,
    400,
    error("This model's maximum prompt length is 131072 but the request contains 537812 tokens"),
  ],
  ['CONTEXT_OVERFLOW', undefined, 400, error('Please reduce the length of the messages or completion.')],
  ['CONTEXT_OVERFLOW', undefined, 400, error('Input tokens exceed the configured limit of 272000 tokens.')],
  ['CONTEXT_OVERFLOW', undefined, 400, error('Your request exceeded model token limit: 262144')],
  [
    'CONTEXT_OVERFLOW',
    undefined,
    400,
    error('Provider returned error', { metadata: { raw: JSON.stringify(error('prompt is too long: 3 > 2')) } }),
  ],
  [
    'CONTEXT_OVERFLOW',
    undefined,
    422,
    { error: 'Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000' },
  ],
  ['CONTEXT_OVERFLOW', undefined, 413, page('413 Request Entity Too Large')],
  ['CONTEXT_OVERFLOW', undefined, 200, { content: [], stop_reason: 'model_context_window_exceeded' }],
  [
    'INVALID_REQUEST',
    undefined,
    400,
    error('max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens'),
  ],
  [
    'INVALID_REQUEST',
    undefined,
    400,
    error('max_tokens is too large: 50000. This model supports at most 16384 completion tokens.'),
  ],
  ['INVALID_REQUEST', undefined, 400, error("Unsupported value: 'temperature' does not support 0.2 with this model.")],
  [
    'INVALID_REQUEST',
    undefined,
    400,
    error('`max_tokens` must be less than or equal to `8192`, which is less than the `context_window`'),
  ],
  ['INVALID_REQUEST', undefined, 400, error('`temperature` is deprecated for this model.')],
  [
    'INVALID_REQUEST',
    undefined,
    422,
    { detail: [{ msg: 'Field required', input: 'Why is my credit balance too low?' }] },
  ],
  [
    'TRUNCATED_OUTPUT',
    undefined,
    400,
    error('Could not finish the message because max_tokens or model output limit was reached.'),
  ],
  ['TRUNCATED_OUTPUT', undefined, 200, { candidates: [{ finishReason: 'MAX_TOKENS' }] }],
  [
    'RATE_LIMIT',
    'MODEL',
    429,
    error(
      'Rate limit reached for model `m` on tokens per day (TPD): Limit 100000, Used 97050, Requested 3619. Please try again in 9m38.016s. Upgrade at https://example.com/settings/billing',
    ),
  ],
  [
    'RATE_LIMIT',
    'MODEL',
    429,
    error(
      'Rate limit reached for gpt-4 on requests per min. Please add a payment method to your account to increase your rate limit.',
    ),
  ],
  [
    'RATE_LIMIT',
    'MODEL',
    429,
    error('Resource has been exhausted (e.g. check quota).', { status: 'RESOURCE_EXHAUSTED' }),
  ],
  ['RATE_LIMIT', 'MODEL', 429, error('Server is temporarily limiting requests (not your usage limit)')],
  ['RATE_LIMIT', 'MODEL', 429, { message: 'Too many tokens, please wait before trying again.' }],
  ['RATE_LIMIT', 'MODEL', 429, page('Too Many Requests')],
  [
    'QUOTA',
    'MODEL',
    429,
    exhausted('Quota exceeded for metric: free_tier_requests, limit: 0, model: m', 'RequestsPerMinute'),
  ],
  ['QUOTA', 'MODEL', 429, error('Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more.')],
  ['QUOTA', 'PROVIDER', 429, exhausted('Your prepayment credits are depleted.')],
  [
    'QUOTA',
    'PROVIDER',
    429,
    '"Your team has either used all available credits or reached its monthly spending limit."',
  ],
  [
    'QUOTA',
    'PROVIDER',
    400,
    error('You have reached your specified API usage limits. You will regain access on 2026-01-01.'),
  ],
  [
    'QUOTA',
    'PROVIDER',
    400,
    error('Budget has been exceeded! Current cost: 11, Max budget: 10', { type: 'budget_exceeded' }),
  ],
  ['QUOTA', 'PROVIDER', 402, error('Insufficient Balance')],
  ['QUOTA', 'PROVIDER', 403, error('Key limit exceeded (total limit).')],
  ['AUTH', 'PROVIDER', 400, error('This organization has been disabled.')],
  ['AUTH', 'PROVIDER', 400, error('Organization has been restricted.', { code: 'organization_restricted' })],
  ['AUTH', 'PROVIDER', 400, error('API key expired. Please renew the API key.')],
  [
    'AUTH',
    'PROVIDER',
    403,
    error('Country, region, or territory not supported', { code: 'unsupported_country_region_territory' }),
  ],
  ['AUTH', 'PROVIDER', 403, error('Request not allowed', { type: 'forbidden' })],
  ['AUTH', 'PROVIDER', 401, page('401 Authorization Required')],
  [
    'MODEL_UNAVAILABLE',
    'MODEL',
    403,
    error('Project `p` does not have access to model `gpt-5`', { code: 'model_not_found' }),
  ],
  [
    'MODEL_UNAVAILABLE',
    'MODEL',
    404,
    error('The API deployment for this resource does not exist.', { code: 'DeploymentNotFound' }),
  ],
  [
    'MODEL_UNAVAILABLE',
    'MODEL',
    404,
    error('No endpoints available matching your guardrail restrictions and data policy.'),
  ],
  ['MODEL_UNAVAILABLE', 'MODEL', 400, error('Model Not Exist')],
  ['MODEL_UNAVAILABLE', 'MODEL', 400, error('a/b is not a valid model ID')],
  [
    'CONTENT_FILTER',
    undefined,
    400,
    error('Invalid prompt: your prompt was flagged as potentially violating our usage policy.'),
  ],
  [
    'CONTENT_FILTER',
    undefined,
    400,
    error('Input data may contain inappropriate content.', { code: 'data_inspection_failed' }),
  ],
  ['CONTENT_FILTER', undefined, 200, ending('content_filter')],
  ['CONTENT_FILTER', undefined, 200, { candidates: [{ finishReason: 'RECITATION' }] }],
  ['EMPTY_OUTPUT', undefined, 200, { candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] }],
  ['OVERLOADED', 'PROVIDER', 429, error('The engine is currently overloaded, please try again later.')],
  ['OVERLOADED', 'PROVIDER', 429, error('The system is currently experiencing high demand.', { code: 'NoCapacity' })],
  ['OVERLOADED', 'PROVIDER', 503, error('Loading model', { type: 'unavailable_error' })],
  ['OVERLOADED', 'PROVIDER', 500, error('Overloaded', { type: 'api_error' })],
  [
    'SERVER_ERROR',
    'PROVIDER',
    500,
    error('model runner has unexpectedly stopped, this may be due to resource limitations'),
  ],
  ['SERVER_ERROR', 'PROVIDER', 502, page('502 Bad Gateway')],
  ['SERVER_ERROR', 'PROVIDER', 200, page('Sign in')],
  ['SERVER_ERROR', 'PROVIDER', 200, ending('error')],
  ['TIMEOUT', 'PROVIDER', 524, page('A timeout occurred')],
  ['NETWORK', 'PROVIDER', 301, ''],
  ['NETWORK', 'PROVIDER', 403, 'error code: 1010'],
  ['AUTH', 'PROVIDER', 429, error('Your access was terminated due to violation of our policies')],
  ['OVERLOADED', 'PROVIDER', 429, error('Resource Unavailable')],
  ['RATE_LIMIT', 'MODEL', 429, error('Rate limit exceeded: limit_rpm. High demand, so 8 requests per minute.')],
  ['QUOTA', undefined, 429, error('Extra usage is required for long context requests.')],
  ['MODEL_UNAVAILABLE', 'MODEL', 403, error('This model is not available in your region.')],
  ['CONTEXT_OVERFLOW', undefined, 400, error('too many total text bytes: 9000001 > 9000000')],
  ['CONTEXT_OVERFLOW', undefined, 400, error('The input token count is 40000 but model only supports up to 32768.')],
];

it.each(READINGS)('%s, against %s: %d %j', (kind, against, status, body) => {
  const failure = classifyProviderError({ status, body });
  expect([failure.kind, failure.countedAgainst]).toEqual([kind, against]);
});

describe('a stated wait', () => {
  const date = 'Thu, 01 Jan 2026 00:00:00 GMT';
  const then = Date.parse(date);

  it.each([
    [1_500, { 'Retry-After': '1.5' }],
    [0, { 'retry-after': '0' }],
    [0, { date, 'retry-after': 'Wed, 31 Dec 2025 00:00:00 GMT' }],
    [250, { 'x-ms-retry-after-ms': '250' }],
    [179_560, { 'x-ratelimit-remaining-requests': '0', 'x-ratelimit-reset-requests': '2m59.56s' }],
    [
      12_000,
      { date, 'anthropic-ratelimit-tokens-remaining': '0', 'anthropic-ratelimit-tokens-reset': '2026-01-01T00:00:12Z' },
    ],
    [7_000, { date, 'x-ratelimit-reset': String(then / 1000 + 7) }],
    [7_000, { date, 'x-ratelimit-reset': String(then + 7_000) }],
    [undefined, { 'x-ratelimit-remaining-tokens': '900', 'x-ratelimit-reset-tokens': '6m0s' }],
    [undefined, { 'retry-after': 'soon' }],
    [undefined, { 'retry-after': '-5' }],
  ])('is %s ms for the headers %j', (waitMs, headers) => {
    expect(classifyProviderError({ status: 429, headers, body: '' }).retryAfterMs).toBe(waitMs);
  });

  it.each([
    [3_723_500, error('Please try again in 1h2m3.5s.')],
    [26_336, error('Please retry in 26.335833s.')],
    [90_000, error('Try again in 1 minute and 30 seconds')],
    [47_000, error('Please wait 47 seconds before retrying.')],
    [4_000, error('Slow', { retry_after: 4 })],
    [9_000, error('Slow', { metadata: { headers: { 'Retry-After': '9' } } })],
    [undefined, error('Limit: 10000 / min. Please try again later.')],
  ])('is %s ms for the body %j', (waitMs, body) => {
    expect(classifyProviderError({ status: 429, body }).retryAfterMs).toBe(waitMs);
  });
});

it.each([
  [
    'QUOTA',
    { statusCode: 429, responseHeaders: {}, responseBody: JSON.stringify(error('No', { code: 'insufficient_quota' })) },
  ],
  ['OVERLOADED', { name: 'AI_RetryError', lastError: { statusCode: 529, responseBody: '' } }],
  ['RATE_LIMIT', { status: 429, headers: new Headers({ 'retry-after': '1' }), error: { message: 'Slow' } }],
  ['NETWORK', new TypeError('fetch failed', { cause: Object.assign(new Error('getaddrinfo'), { code: 'ENOTFOUND' }) })],
  ['TIMEOUT', new DOMException('The operation was aborted due to timeout', 'TimeoutError')],
  ['RATE_LIMIT', new Error('Rate limit reached')],
  ['SERVER_ERROR', 'boom'],
])('reads what a client throws as %s', (kind, thrown) => {
  expect(classifyProviderError(thrown).kind).toBe(kind);
});

it("quotes the provider's own sentence, with what a gateway passed on", () => {
  const body = error('Provider returned error', { code: 429, metadata: { raw: 'Slow down, please.' } });
  expect(classifyProviderError({ status: 200, body }).message).toBe(
    'HTTP 429: Provider returned error: Slow down, please.',
  );
});

it.each([
  [500, 'false', 'Oops', false],
  [500, 'true', 'Oops', undefined],
  [400, 'true', 'Oops', true],
  [429, 'true', 'Monthly spend limit', undefined],
])('a %d with x-should-retry: %s that says %s has retryable: %s', (status, advice, body, retryable) => {
  expect(classifyProviderError({ status, headers: { 'x-should-retry': advice }, body }).retryable).toBe(retryable);
});

it('gives a failure with a message for any reply at all', () => {
  const body = fc.oneof(fc.string(), fc.json(), fc.record({ error: fc.jsonValue() }));
  const reply = fc.record({
    status: fc.integer({ min: 200, max: 599 }),
    headers: fc.record({ 'retry-after': fc.string() }),
    body,
  });
  const holds = (sample) => {
    const { message, retryAfterMs = 0 } = classifyProviderError(sample);
    return message.length > 0 && retryAfterMs >= 0;
  };
  fc.assert(fc.property(reply, holds), { seed: 1, numRuns: 500 });
});
