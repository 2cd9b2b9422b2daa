import { expect, test } from 'vitest';
import { asReportedToday } from './failure.ts';
import { phaseOf } from './phase.ts';

const flight = (type: string) => ({ type, after: 1 });

// The states that the fixtures in test/formats do not hold.
test.each([
  ['a preview', { status: 'RUNNING', flight: flight('preview') }, { type: 'Blocked', resume: 'action' }],
  ['a plan', { status: 'RETRYING', flight: flight('plan') }, { type: 'Running', flight: flight('plan') }],
  ['a review', { status: 'VERIFYING', flight: flight('review') }, { type: 'Gating', flight: flight('review') }],
  ['unwanted work', { status: 'RUNNING', flight: { ...flight('perform'), stale: true } }, { type: 'Blocked' }],
  ['a deferred repair', { status: 'PENDING', next: 'climb' }, { type: 'Blocked', resume: 'ladder' }],
  ['a knock-on failure', { status: 'FAILED', knockOnOf: 'a' }, { type: 'Failed', causedBy: 'a' }],
  ['a check that is retried', { status: 'RETRYING', next: 'check', retryAt: 9 }, { on: { until: 9 }, resume: 'gate' }],
])('%s has its phase', (_, node, phase) => {
  expect(phaseOf({ attempts: [], ...node }, { isAborted: false, now: 0 })).toMatchObject(phase);
});

test.each([
  ['Exit code 2: Working\nerror: no disk', { exitCode: 2, message: 'Exit code 2: error: no disk' }],
  ['Killed by SIGKILL.', { message: 'Killed by SIGKILL.' }],
  ['HTTP 404.', { status: 404, message: 'HTTP 404.' }],
  ['Out of stock', { message: 'Out of stock' }],
])('%j is worded as it would be today', (message, today) => {
  expect(asReportedToday({ kind: 'ACTION_FAILED', message })).toEqual({ kind: 'ACTION_FAILED', ...today });
});
