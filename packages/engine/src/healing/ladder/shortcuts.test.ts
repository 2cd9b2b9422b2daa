import { expect, test } from 'vitest';
import { lessonsFrom } from '../../index.ts';
import { fails, inTurn, play } from '../../testing/play.ts';

const unfit = fails('INVALID_OUTPUT', 'no country', { topic: 'law' });

/** Plays runs one after another, each with what those before it show. */
function series(definition, stepsOf, count, results = []) {
  return Array.from({ length: count }, (_, number) => {
    const subjects = [...new Set(results.map(({ subject }) => subject))];
    const lessons = subjects.flatMap((subject) =>
      lessonsFrom(
        subject,
        results.filter((result) => result.subject === subject),
      ),
    );
    const run = play(definition, { steps: stepsOf(number), circumstances: { lessons } });
    const runId = `run ${results.length}`;
    results.unshift(...run.mutations.flatMap(({ trial, helped }) => (trial ? { ...trial, runId, helped } : [])));
    return run;
  });
}

const callsOf = (run) =>
  run
    .node('x')
    .attempts.map(({ model }) => model[0])
    .join('');
const tiers = { 's/m': { tier: 1 }, 'm/m': { tier: 2 }, 'l/m': { tier: 3 } };
const chain = (...llm) => ({ nodes: { x: { llm } }, models: tiers });
const onlyLarge = () => ({ x: ({ model }) => (model === 'l/m' ? 'fit' : unfit) });

test('a repair that failed in five runs is passed over, with the reason, and tried again in every tenth', () => {
  const runs = series(chain('s/m', 'l/m'), onlyLarge, 26);
  const paying = runs.flatMap((run, index) => (callsOf(run) === 'ssl' ? index + 1 : []));
  expect(paying).toEqual([1, 2, 3, 4, 5, 15, 25]);
  expect([callsOf(runs[25]), runs[25].log]).toEqual(['sl', ['1 REPLACE_NODE HIGHER_TIER']]);
  expect(runs[25].mutations[0].diagnosis.evidence.at(-1)).toMatch(/^Passed over `FEEDBACK`.*last 5 runs/);
});

test('once it helps again it is no longer passed over', () => {
  const mended = (number) => (number < 8 ? onlyLarge() : { x: inTurn(unfit, 'fit') });
  expect(series(chain('s/m', 'l/m'), mended, 17).map(callsOf).slice(13)).toEqual(['sl', 'ss', 'ss', 'ss']);
});

test('a model in between is passed over too', () => {
  const runs = series(chain('s/m', 'm/m', 'l/m'), onlyLarge, 7);
  expect([callsOf(runs[0]), callsOf(runs[6])]).toEqual(['ssmml', 'sl']);
});

test('a model that helps only when it is told what was wrong counts as having helped', () => {
  const steps = () => {
    const large = inTurn(unfit, 'fit');
    return { x: ({ model }) => (model === 'l/m' ? large() : unfit) };
  };
  expect(series(chain('s/m', 'l/m'), steps, 6).map(callsOf).slice(4)).toEqual(['ssll', 'sll']);
});

test('nothing is passed over for an edited node, for another failure, or where nothing helps', () => {
  const results = [];
  series(chain('s/m', 'l/m'), onlyLarge, 6, results);
  const edited = { nodes: { x: { llm: ['s/m', 'l/m'], description: 'New.' } }, models: tiers };
  const other = () => ({ x: ({ model }) => (model === 'l/m' ? 'fit' : fails('INVALID_OUTPUT', 'too long')) });
  expect(series(edited, onlyLarge, 1, [...results]).map(callsOf)).toEqual(['ssl']);
  expect(series(chain('s/m', 'l/m'), other, 1, [...results]).map(callsOf)).toEqual(['ssl']);
  expect(new Set(series(chain('s/m', 'l/m'), () => ({ x: () => unfit }), 7).map(callsOf)).size).toBe(1);
});

const lawyer = () => 'advice';
const advised = { ...chain('s/m', 'l/m'), skills: { lawyer: { safe: true, topics: ['law'] } } };

test('the levels below a later repair say why they pass', () => {
  const runs = series(
    advised,
    () => ({ lawyer, x: ({ needs }) => (Object.keys(needs).length > 0 ? 'fit' : unfit) }),
    6,
  );
  expect(callsOf(runs[5])).toBe('ss');
  expect(runs[5].node('x').climb.steps.map(({ level, summary }) => `${level} ${summary.slice(0, 11)}`)).toEqual([
    '1 Passed over',
    '2 Passed over',
    '3 Added `x:la',
  ]);
});

test('a repair that helps only on top of one that was passed over still heals every run, and that is learned too', () => {
  const both = () => ({
    lawyer,
    x: ({ needs, model }) => (model === 'l/m' && Object.keys(needs).length > 0 ? 'fit' : unfit),
  });
  const runs = series(advised, both, 12);
  expect(new Set(runs.map(({ status }) => status))).toEqual(new Set(['COMPLETED']));
  expect([callsOf(runs[0]), callsOf(runs[11])]).toEqual(['ssllll', 'sll']);
});

test('a remembered fix applies at the first failure, and the lower levels give that as their reason', () => {
  const definition = { nodes: { x: { safe: true } }, skills: { spare: { safe: true } } };
  const steps = { x: () => fails('ACTION_FAILED'), spare: () => 'done' };
  const first = play(definition, { steps });
  first.resolve({ action: 'APPLY_PATCH', patch: [{ type: 'REPLACE_NODE', id: 'x', skill: 'spare' }], remember: true });
  const circumstances = { fixes: [first.state.escalations.get('run.e1').resolution.fix] };
  const next = play(definition, { steps, circumstances });
  expect([next.status, next.log]).toEqual(['COMPLETED', ['3 REPLACE_NODE ANALOGIZE']]);
  expect(next.node('x').climb.steps.slice(0, 2)).toEqual(
    [1, 2].map((level) => ({ level, summary: expect.stringContaining('remember') })),
  );
});

test("a remembered retry is one more try than the node's own", () => {
  const steps = () => ({ x: inTurn(...Array(3).fill(fails('ACTION_FAILED')), 'done') });
  const first = play({ nodes: { x: { safe: true } } }, { steps: steps() }).resolve({ action: 'RETRY', remember: true });
  const circumstances = { fixes: [first.state.escalations.get('run.e1').resolution.fix] };
  const next = play({ nodes: { x: { safe: true } } }, { steps: steps(), circumstances });
  expect([next.status, next.log[0]]).toEqual(['COMPLETED', '3 LOOP_BACK ANALOGIZE']);
});
