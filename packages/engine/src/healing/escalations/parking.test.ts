import { expect, test } from 'vitest';
import { fails, inTurn, outage, play } from '../../testing/play.ts';

const http = (status, rest) => fails('ACTION_FAILED', `HTTP ${status}.`, { status, ...rest });
const refused = fails('ACTION_FAILED', 'Cannot connect.', { unreachable: true, didNothing: true });
const limited = (retryAfterMs) => fails('RATE_LIMIT', 'HTTP 429.', { status: 429, retryAfterMs });
const story = (node, x, rest) => play({ nodes: { x: node }, ...rest }, { steps: { x } });
const probe = (run) => run.give({ type: 'probe', escalationId: run.escalation.id }).run();

test('however a service is down, its runs are parked under one incident, and nobody is asked', () => {
  const runs = [refused, http(502), http(503), http(504), limited()].map((down) => story({ safe: true }, () => down));
  for (const { escalation, now, log } of runs) {
    expect(escalation).toMatchObject({ audience: 'INFRASTRUCTURE', outwait: { until: now + 120_000 } });
    expect(log).toEqual(['1 LOOP_BACK RETRY', '1 LOOP_BACK RETRY', '1 LOOP_BACK WAIT']);
  }
  expect(new Set(runs.map(({ escalation }) => escalation.incidentId)).size).toBe(1);
});

test.each([
  ['an error of its own', { safe: true }, http(500), {}],
  ['a write that may have gone through', {}, http(502), {}],
  ['`repair: off`', { safe: true }, http(502), { repair: 'off' }],
])('%s is not outwaited', (_, node, failure, rest) => {
  const { escalation } = story(node, () => failure, rest);
  expect([escalation.parkedOn, escalation.outwait]).toEqual([undefined, undefined]);
});

test('a write that never connected is parked, until a probe may have gone through', () => {
  const run = story({}, inTurn(refused, refused, refused, http(502)));
  expect(run.escalation.outwait).toBeDefined();
  expect(probe(run).escalation).toMatchObject({ audience: 'HUMAN', summary: expect.stringContaining('unknown') });
  expect(run.escalation.parkedOn).toBeUndefined();
});

test.each([
  ['a crash', (run) => run.crash().run()],
  ['a restore', (run) => run.restore().resolve({ action: 'APPROVE' })],
])('a probe that %s cuts off leaves its node with one escalation', (_, cutOff) => {
  const run = story({}, () => refused);
  cutOff(run.give({ type: 'probe', escalationId: run.escalation.id }));
  const open = [...run.state.escalations.values()].filter(({ status }) => status === 'OPEN');
  expect(open).toMatchObject([{ audience: 'HUMAN', failure: { kind: 'OUTCOME_UNKNOWN' } }]);
});

test('an alternative goes first', () => {
  const skills = { mirror: { safe: true } };
  const steps = { x: () => refused, mirror: () => 'mirrored' };
  const run = play({ skills, nodes: { x: { safe: true, alternatives: ['mirror'] } } }, { steps });
  expect(run.status).toBe('COMPLETED');
});

test('probes cost no try and open no breaker, and the one that succeeds resumes the run', () => {
  const lost = fails('OUTCOME_UNKNOWN', 'The connection was lost.');
  const run = story({ safe: true }, inTurn(refused, refused, refused, http(502), lost, limited(7000), 'back'));
  for (let count = 0; count < 3; count += 1) probe(run);
  expect(run.escalation).toMatchObject({ id: 'run.e1', probeAfter: run.now + 7000 });
  expect(run.ordered('count').filter(({ results }) => results.length > 0)).toHaveLength(1);
  expect(probe(run).state.head).toMatchObject({ status: 'COMPLETED', level: 1 });
  expect(run.mutations.at(-1).helped).toBe(true);
});

test("a probe that fails reopens its node's half-open breaker", () => {
  const run = story({ safe: true }, () => refused);
  run.script.circumstances = { breakers: { node: 'HALF_OPEN', skill: 'CLOSED', model: 'CLOSED' } };
  probe(run);
  expect(run.ordered('perform').at(-1).breakers).toMatchObject([{ scope: 'NODE' }]);
  expect(run.ordered('count').at(-1).results).toMatchObject([{ failure: { kind: 'NETWORK' } }]);
});

test('a stated wait comes before `retry.for`, and one that is far longer is told of at once', () => {
  const node = { safe: true, tries: 1, outwaitMs: 5000 };
  expect(story(node, () => limited(9000)).escalation).toMatchObject({ probeAfter: 9000, outwait: { until: 14_000 } });
  const { escalation } = story(node, () => limited(3_600_000));
  expect([escalation.probeAfter, escalation.outwait]).toEqual([3_600_000, undefined]);
});

test("hosts that runs' own data name have an incident each", () => {
  const incident = (ownHost) => story({ safe: true }, () => http(502, { ownHost })).escalation.incidentId;
  const [first, again, other] = ['a', 'a', 'b'].map(incident);
  expect([first === again, first === other]).toEqual([true, false]);
});

test("a provider's outage is told of at once, unless the node declares `retry.for`", () => {
  const outwaitOf = (outwaitMs) => story({ llm: ['a/m'], outwaitMs }, () => outage('a')).escalation.outwait;
  expect([outwaitOf(undefined), outwaitOf(5000)]).toEqual([undefined, { until: 8000 }]);
});

test('an optional node takes its default after its tries', () => {
  const run = story({ safe: true, optional: true, default: 'none' }, () => refused);
  expect([run.status, run.node('x').output, run.state.escalations.size]).toEqual(['COMPLETED', 'none', 0]);
});

test.each([
  ['itself', { safe: true, optional: true, default: 'none', outwaitMs: 5000 }],
  ['a node around it', { nodes: { y: { safe: true } }, optional: true, default: 'none', outwaitMs: 5000 }],
])('or after a `retry.for` that is declared by %s', (_, x) => {
  const run = play({ nodes: { x } }, { steps: { x: () => refused, 'x/y': () => refused } });
  expect(run.wait(4999).escalation.outwait.takesDefault).toBe(true);
  expect([run.wait(1).status, run.node('x').output]).toEqual(['COMPLETED', 'none']);
});

test.each([
  ['back', 'back'],
  [refused, 'none'],
])('a probe that is in flight when the time is over is heard first', (answer, output) => {
  const run = story(
    { safe: true, tries: 1, optional: true, default: 'none', outwaitMs: 5000 },
    inTurn(refused, answer),
  );
  run.give({ type: 'probe', escalationId: run.escalation.id }).wait(5000);
  expect([run.status, run.node('x').output]).toEqual(['COMPLETED', output]);
});
