import { describe, expect, test } from 'vitest';
import { nodeStatusOf, retryAtOf } from '../../index.ts';
import { blames, blockedOn, fails, inTurn, play, Story } from '../../testing/play.ts';

const backups = { one: { safe: true }, two: { safe: true } };
const withBackup = { skills: backups, nodes: { x: { safe: true, alternatives: ['one'] } } };
const rejected = fails('INVALID_OUTPUT', 'not JSON');
const sure = { confidence: 0.95 };

describe('the selection matrix', () => {
  test('omission or crash, transient: LOOP_BACK after the stated delay or a jittered back-off', () => {
    const stated = play(
      { nodes: { x: { llm: ['a/m'] } } },
      { steps: { x: inTurn(fails('RATE_LIMIT', 'later', { retryAfterMs: 7000 }), 1) } },
    );
    expect([stated.log, stated.now]).toEqual([['1 LOOP_BACK WAIT'], 7000]);

    const delays = [0, 1].map((random) => {
      const story = new Story({ nodes: { x: { safe: true } } });
      story.give(
        { type: 'performed', nodeId: 'x', outcome: { type: 'failure', failure: { kind: 'NETWORK', message: '' } } },
        { random },
      );
      expect(story.mutations[0].diagnosis).toMatchObject({ system: 'OMISSION', temporal: 'TRANSIENT' });
      return retryAtOf(story.node('x'));
    });
    expect(delays).toEqual([500, 1000]);
  });

  test.each([
    ['INTERMITTENT', ['CLEAN', 'HEALED', 'CLEAN', 'FAILED']],
    ['PERSISTENT', ['FAILED', 'HEALED', 'FAILED', 'CLEAN']],
  ])('omission, %s across runs: REPLACE_NODE at once', (temporal, history) => {
    const story = play(withBackup, {
      circumstances: { history },
      steps: { x: () => fails('OUTCOME_UNKNOWN'), one: () => 1 },
    });
    expect(story.log).toEqual(['1 REPLACE_NODE ALTERNATIVE_SKILL']);
    expect(story.mutations[0].diagnosis).toMatchObject({ system: 'OMISSION', temporal });
  });

  test('crash, node: REPLACE_NODE', () => {
    const story = play(withBackup, { steps: { x: () => fails('ACTION_FAILED'), one: () => 1 } });
    expect([story.log, story.node('x').output]).toEqual([['1 LOOP_BACK RETRY', '1 REPLACE_NODE ALTERNATIVE_SKILL'], 1]);
  });

  test('crash, node: ADD_NODE to fill a gap', () => {
    const story = play(
      { skills: { lookup: { safe: true, topics: ['rates'] } }, nodes: { x: {} } },
      { steps: { x: ({ needs }) => needs.rates ?? blockedOn('rates'), lookup: () => 2 } },
    );
    expect([story.log, story.node('x').output]).toEqual([['2 ADD_NODE FILL_GAP', '2 ADD_EDGE FILL_GAP'], 2]);
  });

  test('crash, node, too big: SPLIT_PARALLEL, again on any part that is still too big', () => {
    const items = Array.from({ length: 37 }, (_, n) => n);
    const story = play(
      { nodes: { x: { split: 'items', with: { items } } } },
      { steps: { x: ({ piece }) => (piece.length > 9 ? fails('CONTEXT_OVERFLOW') : piece) } },
    );
    expect(story.node('x').output).toEqual(items);
    expect(story.mutations.map(({ nodeId, helped }) => [nodeId, helped]).sort()).toEqual(
      ['x', 'x:1', 'x:1:1', 'x:2'].map((id) => [id, true]).sort(),
    );
  });

  test('crash, node, too big: time-outs on a divisible input count as size', () => {
    const x = ({ piece }) => (piece.length > 1 ? fails('OUTCOME_UNKNOWN', 'timed out') : piece);
    const story = play({ nodes: { x: { safe: true, split: 'items', with: { items: [1, 2] } } } }, { steps: { x } });
    expect([story.log, story.status]).toEqual([['1 LOOP_BACK RETRY', '2 SPLIT_PARALLEL SPLIT'], 'COMPLETED']);
  });

  test('crash, edge: ADD_EDGE', () => {
    const story = play({ nodes: { x: {}, y: {} } }, { steps: { x: ({ needs }) => needs.y ?? blockedOn('y') } });
    expect(story.mutations).toMatchObject([
      { type: 'ADD_EDGE', diagnosis: { decomposition: 'EDGE', signature: 'SEMANTIC_GAP' }, helped: true },
    ]);
  });

  const deadlock = {
    x: ({ needs, draft }) => (draft ? 'rough' : (needs.y ?? blockedOn('y'))),
    'x:joint': () => ({ x: 1, y: 2 }),
  };
  const stages = { x: { llm: ['a/m'] }, y: { needs: ['x'], llm: ['a/m'] } };

  test('crash, topology: buffers, costed against a merge, with the breakers moved to half-open', () => {
    const story = play({ nodes: stages }, { steps: deadlock });
    expect(story.log).toEqual(['4 ADD_NODE BUFFERS', '4 ADD_NODE BUFFERS', '4 ADD_EDGE BUFFERS']);
    expect(story.mutations[0]).toMatchObject({
      expectedCost: 2,
      actualCost: 2,
      helped: true,
      diagnosis: { decomposition: 'TOPOLOGY' },
    });
    expect(story.mutations[0].diagnosis.evidence.join(' ')).toMatch(/Buffers would cost 2x.*merge would cost 1x/);
    expect(story.ordered('halfOpen')[0].breakers.map(({ name }) => name)).toEqual(['flow/x', 'flow/y']);
  });

  test('crash, topology: a merge where the budget rules buffers out', () => {
    const story = play({ nodes: stages, budget: { tokens: 3000 } }, { steps: deadlock });
    expect(story.log).toEqual(['4 ADD_NODE MERGE', '4 REPLACE_NODE MERGE', '4 REPLACE_NODE MERGE']);
    expect(story.state.head.output).toEqual({ y: 2 });
  });

  test('crash, topology: a node that is not safe to repeat is never run as a draft', () => {
    const story = play({ nodes: { x: { safe: true }, y: { needs: ['x'] } } }, { steps: deadlock });
    expect([story.log, story.deeds]).toEqual([['5 ESCALATE_HUMAN ASK'], []]);
    expect(story.escalation.ladder.at(-1).summary).toMatch(/`y` is not safe to run as a draft/);
  });

  test('crash, topology: two nodes that each report the other missing', () => {
    const lacking =
      (other) =>
      ({ needs, draft }) =>
        draft ? 'rough' : (needs[other] ?? blockedOn(other));
    const story = play(
      { nodes: { x: { safe: true }, y: { safe: true } } },
      { steps: { x: lacking('y'), y: lacking('x') } },
    );
    expect([story.status, story.mutations.map(({ level }) => level)]).toEqual(['COMPLETED', [2, 4, 4, 4]]);
  });

  test('topology: two models that keep invalidating each other', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m'] }, y: { needs: ['x'], llm: ['a/m'], check: true } } },
      {
        steps: { x: ({ needs }) => (needs.y ? 'agreed' : 'mine') },
        checks: { y: ({ needs }) => (needs.x === 'mine' ? blames('x') : undefined) },
      },
    );
    expect([story.status, story.log.at(-1)]).toEqual(['COMPLETED', '4 ADD_EDGE BUFFERS']);
  });

  test('crash, meta: ESCALATE_HUMAN, without asking the planner', () => {
    const story = play(
      { skills: backups, planner: ['p/m'], nodes: { x: { safe: true, alternatives: ['one', 'two'] } } },
      {
        steps: {
          x: () => fails('ACTION_FAILED', 'no table'),
          one: () => fails('AUTH', 'no key'),
          two: () => fails('INVALID_REQUEST', 'bad form'),
        },
      },
    );
    expect(story.mutations.at(-1)).toMatchObject({
      type: 'ESCALATE_HUMAN',
      diagnosis: { decomposition: 'META', signature: 'METHOD_EXPLOSION' },
    });
    expect(story.ordered('plan')).toEqual([]);
  });

  test('crash-recovery: level 1, recorded as a near miss', () => {
    const story = new Story({ nodes: { x: { safe: true } } }).crash().run();
    expect(story.mutations).toMatchObject([{ level: 1, strategy: 'RESUME', diagnosis: { system: 'CRASH_RECOVERY' } }]);
    expect(story.status).toBe('COMPLETED');
  });

  test('byzantine, confident-incorrect: a review, then another family where no skill covers the topic', () => {
    const story = play(
      { reviewers: ['b/m'], nodes: { x: { llm: ['a/m'], check: true } } },
      {
        steps: { x: ({ model }) => ({ ...sure, model }) },
        checks: { x: ({ output }) => (output.model === 'a/m' ? fails('CHECK_FAILED') : undefined) },
      },
    );
    expect(story.log).toEqual(['1 LOOP_BACK FEEDBACK', '3 REPLACE_NODE OTHER_FAMILY']);
    expect(story.mutations[1].diagnosis).toMatchObject({
      cognitive: 'CONFIDENT_INCORRECT',
      evidence: expect.arrayContaining([expect.stringMatching(/`b\/m` finds the output wrong/)]),
    });
  });

  test('byzantine, other: LOOP_BACK with the complaint, then REPLACE_NODE', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m', 'b/m'] } } },
      { steps: { x: ({ model }) => (model === 'a/m' ? rejected : 1) } },
    );
    expect(story.log).toEqual(['1 LOOP_BACK FEEDBACK', '1 REPLACE_NODE OTHER_MODEL']);
    expect(story.ordered('perform').map(({ job }) => job.feedback)).toEqual([undefined, 'not JSON', 'not JSON']);
  });
});

describe('no attempt is spent that cannot help', () => {
  test.each(['AUTH', 'QUOTA', 'MODEL_UNAVAILABLE', 'CONTEXT_OVERFLOW', 'INVALID_REQUEST'])(
    '%s is not sent again',
    (kind) => {
      expect(
        play({ nodes: { x: { llm: ['a/m'] } } }, { steps: { x: () => fails(kind) } }).node('x').attempts,
      ).toHaveLength(1);
    },
  );

  test('a model with a wrong key is left out when the rest of its chain is tried again', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m', 'b/m'] } } },
      { steps: { x: ({ model }) => fails(model === 'a/m' ? 'AUTH' : 'NETWORK') } },
    );
    expect(story.node('x').attempts.map(({ model }) => model)).toEqual(['a/m', 'b/m', 'b/m', 'b/m']);
  });

  test('refused content goes to no other model, skill or planner', () => {
    const story = play(
      {
        planner: ['p/m'],
        skills: { other: { llm: ['b/m'] } },
        nodes: { x: { llm: ['a/m', 'b/m'], alternatives: ['other'] } },
      },
      { steps: { x: () => fails('CONTENT_FILTER') }, plan: () => [] },
    );
    expect([story.status, story.node('x').attempts.length]).toEqual(['PAUSED', 1]);
  });

  test('a wait beyond retry.maxWait is not sat out', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m'] } } },
      { steps: { x: () => fails('RATE_LIMIT', 'tomorrow', { retryAfterMs: 600_001 }) } },
    );
    expect([story.status, story.now]).toEqual(['PAUSED', 0]);
  });

  test('a check that cannot answer is run again, and the action is not', () => {
    const story = play({ nodes: { x: { check: true } } }, { checks: { x: inTurn(fails('NETWORK'), undefined) } });
    expect([story.status, story.deeds, story.ordered('check').length]).toEqual(['COMPLETED', ['do x'], 2]);
  });
});

describe('breakers override the ladder', () => {
  test('MODEL_FAILOVER: the next healthy model, for this try only', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m', 'b/m', 'c/m'] } } },
      { open: ['model:a', 'model:b'], steps: { x: ({ model }) => model } },
    );
    expect(story.mutations).toMatchObject([
      { type: 'REPLACE_NODE', strategy: 'MODEL_FAILOVER', helped: true, graphVersion: 0 },
    ]);
    expect([story.node('x').output, story.graph[0].method.action.models]).toEqual(['c/m', ['a/m', 'b/m', 'c/m']]);
  });

  test('SKILL_SUBSTITUTION: an alternative skill', () => {
    const story = play(
      { skills: backups, nodes: { x: { skill: 'one', alternatives: ['two'] } } },
      { open: ['skill:one'] },
    );
    expect(story.mutations).toMatchObject([{ strategy: 'SKILL_SUBSTITUTION', expectedCost: 1.2, helped: true }]);
  });

  test('ROUTE_AROUND: an alternative, or the default of an optional node', () => {
    expect(play(withBackup, { open: ['node:'] }).log).toEqual(['1 REPLACE_NODE ROUTE_AROUND']);
    const dropped = play({ nodes: { x: { optional: true, default: 7 } } }, { open: ['node:'] });
    expect([dropped.log, dropped.state.head.output, dropped.deeds]).toEqual([
      ['1 REMOVE_NODE ROUTE_AROUND'],
      { x: 7 },
      [],
    ]);
  });

  test('ESCALATE_IMMEDIATELY: with no healthy route the node is parked', () => {
    const story = play({ nodes: { x: { llm: ['a/m', 'b/m'] } } }, { open: ['model:'] });
    expect(story.log).toEqual(['5 ESCALATE_HUMAN ESCALATE_IMMEDIATELY']);
    expect(story.escalation).toMatchObject({ audience: 'INFRASTRUCTURE', parkedOn: ['model:a/m', 'model:b/m'] });
  });

  test('a sole route that states a wait is waited for, at no cost in tries', () => {
    const wait = fails('CIRCUIT_OPEN', 'rate limit', { retryAfterMs: 5000 });
    const story = play({ nodes: { x: { llm: ['a/m'] } } }, { steps: { x: inTurn(wait, wait, wait, wait, 1) } });
    expect([story.status, story.now]).toEqual(['COMPLETED', 20_000]);
  });

  test('no skill or node breaker refuses what a person asks for', () => {
    expect(play({ nodes: { x: {} } }, { open: ['node:'] }).resolve({ action: 'RETRY' }).status).toBe('COMPLETED');
  });
});

describe("Polya's strategies, with no model to propose them", () => {
  test('RESTATE rebuilds the task from its goal and what went wrong', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m'], description: 'Count the lines.' } } },
      { steps: { x: ({ node, feedback }) => (node.restatement ? `${node.restatement} ${feedback}` : rejected) } },
    );
    expect(story.log.at(-1)).toBe('3 REPLACE_NODE RESTATE');
    expect(story.node('x').output).toMatch(/Count the lines.*not JSON/s);
  });

  test('SIMPLIFY asks for one field at a time, and merges the answers', () => {
    const schema = { type: 'object', properties: { a: {}, b: {} }, required: ['a'] };
    const story = play(
      { nodes: { x: { llm: ['a/m'], schema } } },
      { steps: { x: ({ node: { role } }) => (role ? { [role.field]: 1 } : rejected) } },
    );
    expect([story.log.at(-1), story.node('x').output]).toEqual(['3 SPLIT_PARALLEL SIMPLIFY', { a: 1, b: 1 }]);
    expect(story.node('x').spec.schema).toEqual(schema);
  });

  test('SIMPLIFY drops an optional node as the last resort', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m'], optional: true, default: [] } } },
      { steps: { x: () => rejected } },
    );
    expect([story.log.slice(-2), nodeStatusOf(story.node('x'))]).toEqual([
      ['3 REPLACE_NODE RESTATE', '3 REMOVE_NODE SIMPLIFY'],
      'SKIPPED',
    ]);
  });

  test('SPECIALIZE adds the skill that lists the topic of the score that fell short', () => {
    const story = play(
      {
        skills: { lawyer: { safe: true, topics: ['Legal'] } },
        nodes: {
          source: {},
          x: { needs: ['source'], llm: ['a/m'], check: true, minScores: { legal: 0.7, tone: 0.5 } },
        },
      },
      { checks: { x: ({ addedNeeds }) => ({ legal: addedNeeds.length > 0 ? 0.9 : 0.2, tone: 0.5 }) } },
    );
    expect(story.log.slice(-2)).toEqual(['3 ADD_NODE SPECIALIZE', '3 ADD_EDGE SPECIALIZE']);
    expect(story.mutations.at(-1).diagnosis.cognitive).toBe('KNOWLEDGE_GAP');
    expect([story.node('x:lawyer').spec.needs, story.node('x').scores]).toEqual([
      ['source'],
      { legal: 0.9, tone: 0.5 },
    ]);
  });

  test('ANALOGIZE applies a remembered fix to the same failure, and names the decision', () => {
    const definition = { skills: backups, nodes: { x: { safe: true } } };
    const broken = (message) => ({ x: () => fails('ACTION_FAILED', message), two: () => 'mended' });
    const first = play(definition, { steps: broken('no table on host 17') });
    const { id } = first.escalation;
    first.resolve({ action: 'APPLY_PATCH', patch: [{ type: 'REPLACE_NODE', id: 'x', skill: 'two' }], remember: true });
    const circumstances = { fixes: [first.state.escalations.get(id).resolution.fix] };

    const next = play(definition, { circumstances, steps: broken('no table on host 23') });
    expect(next.status).toBe('COMPLETED');
    expect(next.mutations.at(-1)).toMatchObject({
      level: 3,
      strategy: 'ANALOGIZE',
      decisionId: id,
      proposedBy: 'operator',
    });
    expect(play(definition, { circumstances, steps: broken('the disk is full') }).status).toBe('PAUSED');
    expect(play({ nodes: definition.nodes }, { circumstances, steps: broken('no table on host 5') }).status).toBe(
      'PAUSED',
    );
  });
});

describe('repair modes', () => {
  const steps = { x: () => fails('ACTION_FAILED'), one: () => 1 };

  test('suggest: retries go ahead, and anything else waits for approval', () => {
    const story = play({ ...withBackup, repair: 'suggest' }, { steps });
    expect([story.log, story.escalation.kind]).toEqual([['1 LOOP_BACK RETRY'], 'APPROVAL']);
    const { id } = story.escalation;
    expect(story.resolve({ action: 'APPROVE' }).mutations.at(-1)).toMatchObject({
      type: 'REPLACE_NODE',
      level: 1,
      decisionId: id,
      helped: true,
    });
  });

  test('off: no retry and no failover', () => {
    const story = play(
      { repair: 'off', nodes: { x: { llm: ['a/m', 'b/m'] } } },
      { steps: { x: () => fails('NETWORK') } },
    );
    expect([story.log, story.node('x').attempts.length, story.warnings]).toEqual([['5 ESCALATE_HUMAN ASK'], 1, []]);
  });
});

test('a split that cannot work is found out by a few parts, and one that works widens', () => {
  const items = Array.from({ length: 4096 }, (_, n) => n);
  const split = (fits) => {
    const seen = { calls: 0, widest: 0 };
    const x = ({ piece }) => {
      seen.calls += 1;
      return piece.length > fits ? fails('CONTEXT_OVERFLOW') : piece;
    };
    const after = ({ state }) => Object.assign(seen, { widest: Math.max(seen.widest, state.index.counts.flights) });
    const { status } = play({ nodes: { x: { safe: true, split: 'items', with: { items } } } }, { steps: { x }, after });
    return { status, ...seen };
  };
  const hopeless = split(0);
  expect(hopeless.status).toBe('PAUSED');
  expect(hopeless.calls).toBeLessThan(50);
  expect(split(32)).toEqual({ status: 'COMPLETED', calls: 255, widest: 32 });
});

test('parts that cannot be repeated are not done again when their whole is rejected', () => {
  const sent = [];
  const x = ({ piece }) => (piece.length > 2 ? fails('CONTEXT_OVERFLOW') : sent.push(...piece) && piece);
  const story = play(
    { nodes: { x: { split: 'items', with: { items: [1, 2, 3, 4] }, check: true } } },
    { steps: { x }, checks: { x: () => fails('CHECK_FAILED') } },
  );
  expect([story.status, sent.toSorted()]).toEqual(['PAUSED', [1, 2, 3, 4]]);
  expect(story.graph.map(({ id }) => id)).toEqual(['x', 'x:1', 'x:2']);
});

test('a split that cannot work asks a person once, also where its parts are not safe to repeat', () => {
  const items = Array.from({ length: 4096 }, (_, n) => n);
  const story = play(
    { nodes: { x: { split: 'items', with: { items } } } },
    { steps: { x: () => fails('CONTEXT_OVERFLOW') } },
  );
  expect([...story.state.escalations.values()].map(({ nodeId }) => nodeId)).toEqual(['x']);
  expect(story.graph.map(({ id }) => id)).toEqual(['x']);
  expect(story.ordered('perform').length).toBeLessThan(50);
});
