import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { CircuitBreaker } from './circuit-breaker.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function opened(breaker = new CircuitBreaker()) {
  for (let count = 0; count < 5; count += 1) breaker.onFailure();
  return breaker;
}

function halfOpened() {
  const breaker = opened();
  vi.advanceTimersByTime(30_000);
  return breaker;
}

it('opens after five failures in a row, and not after five in all', () => {
  const breaker = new CircuitBreaker();
  for (const result of 'ffffsffff') breaker[result === 'f' ? 'onFailure' : 'onSuccess']();
  expect(breaker.isAvailable()).toBe(true);
  breaker.onFailure();
  expect([breaker.state, breaker.isAvailable()]).toEqual(['OPEN', false]);
});

it('half-open admits one probe, not all traffic', () => {
  const breaker = opened();
  vi.advanceTimersByTime(29_999);
  expect(breaker.isAvailable()).toBe(false);
  vi.advanceTimersByTime(1);
  expect([breaker.state, breaker.isAvailable(), breaker.isAvailable()]).toEqual(['HALF_OPEN', true, false]);
});

it.each([
  ['onSuccess', 'CLOSED'],
  ['onFailure', 'OPEN'],
  ['release', 'HALF_OPEN'],
])("the probe's %s leaves it %s", (result, state) => {
  const breaker = halfOpened();
  breaker[result](breaker.admit());
  expect([breaker.state, breaker.isAvailable()]).toEqual([state, state !== 'OPEN']);
});

it('a probe that never returns counts as failed', () => {
  const breaker = halfOpened();
  const probe = breaker.admit();
  vi.advanceTimersByTime(30_000);
  breaker.onSuccess(probe);
  expect(breaker.state).toBe('OPEN');
  vi.advanceTimersByTime(30_000);
  expect(breaker.isAvailable()).toBe(true);
});

it('late results change nothing, and do not cancel the recovery timer', () => {
  const breaker = new CircuitBreaker();
  const late = breaker.admit();
  const unmoved = () => {
    const before = breaker.circuit;
    breaker.onFailure(late);
    breaker.onSuccess(late);
    breaker.release(late);
    expect(breaker.circuit).toBe(before);
  };
  opened(breaker);
  vi.advanceTimersByTime(29_000);
  unmoved();
  vi.advanceTimersByTime(1_000);
  const probe = breaker.admit();
  unmoved();
  breaker.onSuccess(probe);
  unmoved();
  expect(breaker.state).toBe('CLOSED');
});

it.each([1_000, 30_000, 90_000])(
  'admits a try that sat out a stated %d ms, though its timer fired early',
  (retryAfterMs) => {
    const breaker = halfOpened();
    breaker.onFailure(breaker.admit(), { kind: 'RATE_LIMIT', message: 'Slow', retryAfterMs });
    vi.advanceTimersByTime(retryAfterMs - 100);
    expect(breaker.isAvailable()).toBe(false);
    vi.advanceTimersByTime(99);
    expect(breaker.isAvailable()).toBe(true);
  },
);

it('stays open while it is forced, and a reset clears a stated wait', () => {
  const breaker = new CircuitBreaker();
  breaker.onFailure(breaker.admit(), { kind: 'RATE_LIMIT', message: 'Slow', retryAfterMs: 86_400_000 });
  breaker.force('OPEN', { by: 'operator', reason: 'Maintenance.' });
  vi.advanceTimersByTime(3_600_000);
  breaker.halfOpen('Restructured.');
  expect(breaker.state).toBe('OPEN');
  breaker.force('CLOSED', { by: 'operator', reason: 'Done.' });
  expect(breaker.isAvailable()).toBe(true);
});
