import { canResend } from '@reweave/engine';
import { describe, expect, it } from 'vitest';
import { holdTimeouts } from '../../actions/testing/held-time.ts';
import replies from '../testing/provider-replies.json' with { type: 'json' };
import { KEY, simulatedModels } from '../testing/simulated-models.ts';

const SOCKET_FAULTS = { reset: 'reset', truncate: 'cut', hang: 'stall' };
const LONGEST_WAIT_MS = 600_000;
const TIMEOUT_MS = 45_000;

describe.each([false, true])('recorded replies, with a stream asked for: %s', (stream) => {
  it.each(replies.map((entry) => [entry.id, entry]))('%s', async (_id, { provider: type, reply, expect: meaning }) => {
    const raw = JSON.parse(JSON.stringify(reply).replaceAll('FAKE-KEY', KEY));
    const { ask, callsTo } = await simulatedModels(
      { first: { type, stream, timeout: `${TIMEOUT_MS}ms`, hedge: false }, second: {} },
      ({ provider }) => (provider === 'second' ? 'second' : raw.fault ? { fault: SOCKET_FAULTS[raw.fault] } : { raw }),
    );
    const pass = holdTimeouts(TIMEOUT_MS);
    const asked = ask(['first/m', 'second/m']);
    if (reply.fault === 'hang') {
      await expect.poll(() => callsTo('first')).toHaveLength(1);
      pass(TIMEOUT_MS);
    }
    const { text, attempts } = await asked;
    const { failure } = attempts[0];

    expect(callsTo('first')).toHaveLength(1);
    expect(failure?.kind ?? 'OK').toBe(meaning.kind);
    if (!failure) {
      const body = typeof reply.body === 'string' ? JSON.parse(reply.body) : reply.body;
      return expect(text).toBe(body.choices[0].message.content);
    }
    expect(failure.message).not.toContain(KEY);
    expect(failure.breakerId !== undefined).toBe(meaning.countsAgainstProvider);
    expect(failure.retryAfterMs).toBe(meaning.retryAfterMs);
    expect(canResend(failure) && (failure.retryAfterMs ?? 0) <= LONGEST_WAIT_MS).toBe(meaning.retrySame);
    expect(text).toBe(meaning.kind === 'CONTENT_FILTER' ? undefined : 'second');
  });
});
