import { afterAll, beforeAll, expect, test } from 'vitest';
import { ERRAND } from './agents.ts';
import { Simulation } from './simulation.ts';

let simulation: Simulation;
beforeAll(async () => {
  simulation = await Simulation.open();
});
afterAll(() => simulation.close());

test('an agent that is killed before and after each write repeats no finished turn and no unsafe call', {
  timeout: 600_000,
}, async () => {
  const endings = new Set<string>();
  for (let crashAt = 1; ; crashAt += 1) {
    const { violation, tallies, runs } = await simulation.playErrand(crashAt);
    expect(violation, `a crash at ${crashAt}`).toBeUndefined();
    for (const { state, events, effects } of runs.values()) {
      endings.add(state.head.status);
      if (state.head.status !== 'COMPLETED') continue;
      const finished = events.flatMap(({ type, data }) => (type === 'NodeCompleted' ? data.nodeId : []));
      // Its calls, their turns, two answers, and the agent itself.
      expect(finished, `a crash at ${crashAt}`).toHaveLength(ERRAND.flat().length + ERRAND.length + 3);
      expect(effects.size).toBeLessThanOrEqual(3);
    }
    if (tallies.has('fault: crash')) continue;
    expect(crashAt).toBeGreaterThan(40);
    break;
  }
  // A crash in the first unsafe call, which can be undone, aborts the run.
  expect([...endings].sort()).toEqual(['COMPLETED', 'FAILED']);
});
