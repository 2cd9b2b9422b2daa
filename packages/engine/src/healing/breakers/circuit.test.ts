import fc from 'fast-check';
import { expect, it } from 'vitest';
import { breakerRef } from '../../model/breaker.ts';
import { breakerFingerprint } from '../../model/fingerprint.ts';
import { afterFailure, afterRelease, afterSuccess, afterTime, NEW_CIRCUIT, withProbe } from './circuit.ts';
import { admits, breakerRefusalOf } from './refusal.ts';

const policy = { threshold: 2, cooldownMs: 100, probeTimeoutMs: 100 };
const ref = breakerRef('MODEL', 'a/m');
const failure = (kind, rest) => ({ kind, message: 'No.', countedAgainst: 'MODEL', breakerId: ref.id, ...rest });
const after = (...failures) =>
  failures.reduce((circuit, next) => afterFailure(circuit, circuit, next, 0, policy), NEW_CIRCUIT);

it('tells a wait from an outage, and names the failure that opened it', () => {
  const gone = failure('MODEL_UNAVAILABLE');
  const waitOf = (...failures) => breakerRefusalOf(after(...failures), ref, 10).retryAfterMs;
  expect(waitOf(failure('RATE_LIMIT', { retryAfterMs: 500 }))).toBe(490);
  expect(waitOf(failure('RATE_LIMIT'), failure('RATE_LIMIT'))).toBe(90);
  expect(waitOf(gone, failure('QUOTA', { retryAfterMs: 500 }))).toBeUndefined();
  expect(breakerRefusalOf(after(gone, gone), ref, 10)).toEqual({
    kind: 'CIRCUIT_OPEN',
    message: 'The model a/m has an open breaker: No.',
    didNothing: true,
    breakerId: ref.id,
    openedBy: breakerFingerprint(gone),
  });
});

it('in any order of events has one probe at most, closes only by it, and never stays shut', () => {
  const step = fc.record({
    what: fc.constantFrom('admit', 'admit', 'fail', 'fail', 'succeed', 'release'),
    which: fc.nat(9),
    delayMs: fc.nat(60),
  });
  const holds = (steps) => {
    let [circuit, now] = [NEW_CIRCUIT, 0];
    const tickets = [];
    const pass = (delayMs) => {
      now += delayMs;
      circuit = afterTime(afterTime(circuit, now, policy), now, policy);
    };
    for (const [index, { what, which, delayMs }] of steps.entries()) {
      pass(delayMs);
      const before = circuit;
      if (what === 'admit') {
        if (!admits(circuit, now)) continue;
        expect(circuit.state === 'CLOSED' || !tickets.some(({ epoch }) => epoch === circuit.epoch)).toBe(true);
        circuit = withProbe(circuit, `probe ${index}`, now, policy);
        tickets.push({ epoch: circuit.epoch, probeId: circuit.probeId });
        continue;
      }
      const [ticket] = tickets.splice(which % tickets.length, 1);
      if (!ticket) continue;
      if (what === 'fail') circuit = afterFailure(circuit, ticket, failure('SERVER_ERROR'), now, policy);
      else circuit = what === 'succeed' ? afterSuccess(circuit, ticket, now) : afterRelease(circuit, ticket);
      if (ticket.epoch !== before.epoch) expect(circuit).toBe(before);
      if (before.state !== 'CLOSED' && circuit.state === 'CLOSED') expect(ticket.probeId).toBeDefined();
    }
    pass(policy.cooldownMs + policy.probeTimeoutMs);
    expect(admits(circuit, now)).toBe(true);
  };
  fc.assert(fc.property(fc.array(step, { minLength: 40, maxLength: 80 }), holds), { seed: 1, numRuns: 200 });
});
