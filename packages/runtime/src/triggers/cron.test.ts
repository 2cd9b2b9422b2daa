import { expect, test } from 'vitest';
import { project, refusal } from '../files/testing/project.ts';
import { inspectWorkflow } from '../workflows/index.ts';
import { lastTimeBefore, nextTimes } from './cron.ts';

const nodes = { one: { value: 1 } };
const hook = { webhook: 'github', secretEnv: 'HOOK' };

test.each([
  ['* * * * * *', 'UTC', 3],
  ['*/7 3,4 * * *', 'America/New_York', 40_000],
  ['30 2 * * *', 'Europe/Berlin', 400_000],
  ['0 7 * * 1-5', 'Australia/Lord_Howe', 400_000],
])('the last time of "%s" in a span is the one that counting finds', (cron, timezone, seconds) => {
  const timing = { cron, timezone };
  const times = nextTimes(timing, Date.parse('2027-03-25T00:00:00.123Z'), 30);
  for (const [place, time] of times.entries()) {
    if (place > 0) expect(lastTimeBefore(timing, times[0], time)).toBe(times[place - 1]);
    expect(lastTimeBefore(timing, times[0], time + 1)).toBe(time);
  }
  expect(times.at(-1) - times[0]).toBeGreaterThan(seconds * 1000);
});

test.each([
  [{ triggers: [{ schedule: '61 * * * *' }] }, /triggers\.0\.schedule: .*no cron expression: .*minute/],
  [{ triggers: [{ schedule: 'every day' }] }, /five or six fields/],
  [{ triggers: [{ schedule: '0 0 0 1 1 * 2030' }] }, /five or six fields/],
  [{ triggers: [{ schedule: '2030-01-01T00:00:00' }] }, /no cron expression/],
  [{ triggers: [{ schedule: '0 0 30 2 *' }] }, /never comes/],
  [{ triggers: [{ schedule: '@daily', timezone: 'Europe/Berlim' }] }, /triggers\.0\.timezone: .*no time zone/],
  [{ triggers: [{ schedule: '@daily', input: { a: '{{ body.a }}' } }] }, /Unknown name "body"/],
  [{ triggers: [{ schedule: '@daily', tenant: 'A b' }] }, /not a tenant name/],
  [{ triggers: [{ schedule: '@daily' }], input: { type: 'object', required: ['day'] } }, /requires the input "day"/],
  [{ triggers: [{ schedule: '@daily' }, { ...hook, name: 'schedule' }] }, /Another trigger is named/],
  [{ triggers: [{ webhook: 'none', secretEnv: 'HOOK' }] }, /Unknown value "none"/],
  [{ triggers: [{ webhook: 'token' }] }, /secretEnv: This field is required/],
  [{ triggers: [{ ...hook, schedule: '@daily' }] }, /Unknown field "schedule"/],
  [{ triggers: [{ ...hook, if: 'body.a ==' }] }, /triggers\.0\.if/],
  [{ triggers: [{ ...hook, input: '{{ secrets.HOOK }}' }] }, /Unknown name "secrets"/],
  [{ triggers: [{ ...hook, input: '{{ headers.authorization }}' }] }, /may hold a secret/],
  [{ triggers: [{ ...hook, if: 'headers["X-GitHub-Event"] == "push"' }] }, /Write "x-github-event"/],
  [{ limit: { runs: 0 } }, /limit\.runs: Expected a whole number/],
  [{ limit: { runs: 1, key: '{{ needs.one }}' } }, /limit\.key: Unknown name/],
])('%j is refused', async (head, cause) => {
  expect(await refusal(project().load({ ...head, nodes }))).toMatch(cause);
});

test('a secret that is not set is a note, as only a server needs it', async () => {
  const { write, settings } = project();
  const file = write('flow.yaml', { triggers: [hook, { schedule: '@daily' }, hook], nodes });
  const { workflow, notes } = await inspectWorkflow(file, await settings());
  expect(workflow.triggers.map(({ name }) => name)).toEqual(['github', 'schedule', 'github-2']);
  expect(notes[0].message).toMatch(/^triggers\.0\.secretEnv: HOOK is not set/);
});
