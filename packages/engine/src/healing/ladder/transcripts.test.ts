// The ladder, told as transcripts. Read from the top, they climb from a plain retry to a person.
import { expect, test } from 'vitest';
import { blames, blockedOn, fails, inTurn, outage, play } from '../../testing/play.ts';

test('level 1: a rate limit is waited out', () => {
  const limited = fails('RATE_LIMIT', 'slow down', { retryAfterMs: 30_000 });
  const story = play({ nodes: { analyse: { llm: ['a/m'] } } }, { steps: { analyse: inTurn(limited, 'calm') } });
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    analyse fails: RATE_LIMIT slow down
      diagnosis: CRASH, NODE, TRANSIENT
      level 1 LOOP_BACK (WAIT): Tried \`analyse\` again after 30 s, as the reply asked.
    analyse succeeds: "calm"
    the run is COMPLETED
    "
  `);
});

test('level 1: a rejected answer gets the complaint, and then a better model', () => {
  const story = play(
    { nodes: { sum: { llm: ['a/small', 'a/large'] } }, models: { 'a/large': { tier: 2 } } },
    { steps: { sum: ({ model }) => (model === 'a/large' ? 42 : fails('INVALID_OUTPUT', 'not a number')) } },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    sum fails: INVALID_OUTPUT not a number
      diagnosis: BYZANTINE, REASONING_ERROR, NODE, TRANSIENT
      level 1 LOOP_BACK (FEEDBACK): Tried \`sum\` again, telling it what was wrong with its answer.
    sum fails: INVALID_OUTPUT not a number
      diagnosis: BYZANTINE, REASONING_ERROR, NODE, PERSISTENT
      level 1 REPLACE_NODE (HIGHER_TIER): Moved \`sum\` from \`a/small\` to \`a/large\`.
    sum succeeds: 42
    the run is COMPLETED
    "
  `);
});

test('level 2: one missing edge after another is progress, and both stay', () => {
  const price = ({ needs }) => ['rates', 'taxes'].filter((id) => !needs[id]).map(blockedOn)[0] ?? 42;
  const story = play({ nodes: { price: {}, rates: {}, taxes: {} } }, { steps: { price } });
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    price fails: BLOCKED no rates
      diagnosis: CRASH, EDGE, PERSISTENT, SEMANTIC_GAP
      level 1 passes: It lacks an input, which another try would not give it.
      level 2 ADD_EDGE (MISSING_EDGE): Gave \`price\` the output of \`rates\`.
    rates succeeds: "rates"
    taxes succeeds: "taxes"
    price fails: BLOCKED no taxes
      diagnosis: CRASH, EDGE, PERSISTENT, SEMANTIC_GAP
      level 2 ADD_EDGE (MISSING_EDGE): Gave \`price\` the output of \`taxes\`.
    price succeeds: 42
    the run is COMPLETED
    "
  `);
});

test('level 2: an oversized node is split until it fits', () => {
  const story = play(
    { nodes: { double: { split: 'items', with: { items: [1, 2, 3, 4, 5] } } } },
    {
      steps: {
        double: ({ piece }) => (piece.length > 2 ? fails('CONTEXT_OVERFLOW', 'too much') : piece.map((n) => 2 * n)),
      },
    },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    double fails: CONTEXT_OVERFLOW too much
      diagnosis: CRASH, NODE, PERSISTENT, GRANULARITY_MISMATCH
      level 1 passes: It is too big, which another try would not change.
      level 2 SPLIT_PARALLEL (SPLIT): Split \`double\` in two along \`items\`.
    double:2 succeeds: [8,10]
    double:1 fails: CONTEXT_OVERFLOW too much
      diagnosis: CRASH, NODE, PERSISTENT, GRANULARITY_MISMATCH
      level 1 passes: It is too big, which another try would not change.
      level 2 SPLIT_PARALLEL (SPLIT): Split \`double:1\` in two along \`items\`.
    double:1:2 succeeds: [6]
    double:1:1 succeeds: [2,4]
    double:1 succeeds: [[2,4],[6]]
    double succeeds: [2,4,6,8,10]
    the run is COMPLETED
    "
  `);
});

test('level 2: a split that cannot work is undone', () => {
  const story = play(
    { nodes: { double: { safe: true, split: 'items', with: { items: [1, 2] } } } },
    { steps: { double: () => fails('CONTEXT_OVERFLOW', 'too much') } },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    double fails: CONTEXT_OVERFLOW too much
      diagnosis: CRASH, NODE, PERSISTENT, GRANULARITY_MISMATCH
      level 1 passes: It is too big, which another try would not change.
      level 2 SPLIT_PARALLEL (SPLIT): Split \`double\` in two along \`items\`.
    double:2 fails: CONTEXT_OVERFLOW too much
      diagnosis: CRASH, NODE, PERSISTENT, GRANULARITY_MISMATCH
      level 1 passes: The same request would fail again, and it has no other model or skill to turn to.
      level 2 passes: It is too big, and cannot be split any further.
      level 3 passes: It is a helper of \`double\`, for which other ways are sought instead.
      level 4 passes: No nodes wait on each other or keep invalidating each other, so the topology is not at fault.
    double:1 fails: CONTEXT_OVERFLOW too much
      diagnosis: CRASH, NODE, PERSISTENT, GRANULARITY_MISMATCH
      level 1 passes: The same request would fail again, and it has no other model or skill to turn to.
      level 2 passes: It is too big, and cannot be split any further.
      level 3 passes: It is a helper of \`double\`, for which other ways are sought instead.
      level 4 passes: No nodes wait on each other or keep invalidating each other, so the topology is not at fault.
      level 2 SPLIT_PARALLEL (UNDO): Undid what did not help: Split \`double\` in two along \`items\`.
      level 1 passes: The same request would fail again, and it has no other model or skill to turn to.
      level 2 passes: It is too big, and cannot be split any further.
      level 3 passes: No remembered fix, specialist or simpler form of the task is left to try.
      level 4 passes: No nodes wait on each other or keep invalidating each other, so the topology is not at fault.
      level 5 ESCALATE_HUMAN (ASK): Asked a person about \`double\`.
      FAILURE escalation for HUMAN: \`double\` failed with “too much”, its helper \`double:1\` failed with “too much”, and no repair is left.
    the run is PAUSED
    "
  `);
});

test('level 3: a confidently wrong review gets a specialist, and what was built on it is undone and redone', () => {
  const story = play(
    {
      reviewers: ['a/twin', 'b/m'],
      skills: { audit: { llm: ['a/m'], topics: ['security'] } },
      nodes: {
        review: { llm: ['a/m'] },
        label: { needs: ['review'], undo: true },
        tests: { needs: ['label'], safe: true },
      },
    },
    {
      steps: {
        audit: () => 'an injection',
        review: ({ addedNeeds }) => ({ approve: addedNeeds.length === 0, confidence: 0.95 }),
        label: ({ needs }) => (needs.review.approve ? 'safe' : 'unsafe'),
        tests: ({ needs }) => (needs.label === 'safe' ? blames('review', { topic: 'security' }) : 'caught'),
      },
    },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    review succeeds: {"approve":true,"confidence":0.95}
    label succeeds: "safe"
    tests fails: ACTION_FAILED review is wrong
      knock-on of review
      warning: BREAKER_CASCADE
    review is blamed
      diagnosis: BYZANTINE, CONFIDENT_INCORRECT, NODE, TRANSIENT
      level 1 LOOP_BACK (FEEDBACK): Tried \`review\` again, telling it what was wrong with its answer.
      label will be redone
      tests will be redone
    label is undone
    review succeeds: {"approve":true,"confidence":0.95}
    label succeeds: "safe"
    tests fails: ACTION_FAILED review is wrong
      knock-on of review
      warning: BREAKER_CASCADE
    review is blamed
      diagnosis: BYZANTINE, CONFIDENT_INCORRECT, NODE, PERSISTENT
      level 1 passes: It is sure of a wrong answer, so another try would give the same.
      level 2 passes: The structure is sound: it lacks no input and is not too big.
      review: b/m says wrong
      level 3 ADD_NODE (SPECIALIZE): Added \`review:audit\` as a specialist.
      level 3 ADD_EDGE (SPECIALIZE): Gave \`review\` the output of \`review:audit\`.
      label will be redone
      tests will be redone
    label is undone
    review:audit succeeds: "an injection"
    review succeeds: {"approve":false,"confidence":0.95}
    label succeeds: "unsafe"
    tests succeeds: "caught"
    the run is COMPLETED
    "
  `);
});

test('level 3: reviewers clear a blamed output, and its accuser must look to itself', () => {
  const story = play(
    {
      reviewers: ['b/m'],
      skills: { backup: { safe: true } },
      nodes: { review: { llm: ['a/m'] }, tests: { needs: ['review'], safe: true, alternatives: ['backup'] } },
    },
    {
      review: () => true,
      steps: { review: () => ({ confidence: 0.9 }), tests: () => blames('review'), backup: () => 'passed' },
    },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    review succeeds: {"confidence":0.9}
    tests fails: ACTION_FAILED review is wrong
      knock-on of review
      warning: BREAKER_CASCADE
    review is blamed
      diagnosis: BYZANTINE, CONFIDENT_INCORRECT, NODE, TRANSIENT
      level 1 LOOP_BACK (FEEDBACK): Tried \`review\` again, telling it what was wrong with its answer.
      tests will be redone
    review succeeds: {"confidence":0.9}
    tests fails: ACTION_FAILED review is wrong
      knock-on of review
      warning: BREAKER_CASCADE
    review is blamed
      diagnosis: BYZANTINE, CONFIDENT_INCORRECT, NODE, PERSISTENT
      level 1 passes: It is sure of a wrong answer, so another try would give the same.
      level 2 passes: The structure is sound: it lacks no input and is not too big.
      warning: FALSE_POSITIVE
      review: b/m says right
      the output of review stands
      level 1 REPLACE_NODE (ALTERNATIVE_SKILL): Replaced \`tests\` with the skill \`backup\`.
    tests succeeds: "passed"
    the run is COMPLETED
    "
  `);
});

test('level 4: a deadlock of three gets a draft of each', () => {
  const story = play(
    { nodes: { plan: { safe: true }, build: { needs: ['plan'], safe: true }, cost: { needs: ['build'], safe: true } } },
    {
      steps: {
        plan: ({ needs, draft }) => (draft ? 'sketch' : needs.cost ? `plan(${needs.cost})` : blockedOn('cost')),
        build: ({ needs }) => `build(${needs.plan})`,
        cost: ({ needs }) => `cost(${needs.build})`,
      },
    },
  );
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    plan fails: BLOCKED no cost
      diagnosis: CRASH, TOPOLOGY, PERSISTENT, SEMANTIC_GAP
      level 1 passes: It lacks an input, which another try would not give it.
      level 2 passes: An edge from \`cost\` would close a cycle.
      level 3 passes: However it is put, it would wait for the same node.
      level 4 ADD_NODE (BUFFERS): Added a draft of \`plan\`.
      level 4 ADD_NODE (BUFFERS): Added a draft of \`build\`.
      level 4 ADD_NODE (BUFFERS): Added a draft of \`cost\`.
      level 4 ADD_EDGE (BUFFERS): Gave \`plan\` the output of \`cost:draft\`.
    plan:draft succeeds: "sketch"
    build:draft succeeds: "build(sketch)"
    cost:draft succeeds: "cost(build(sketch))"
    plan succeeds: "plan(cost(build(sketch)))"
      warning: DEGRADED
    build succeeds: "build(plan(cost(build(sketch))))"
    cost succeeds: "cost(build(plan(cost(build(sketch)))))"
    the run is COMPLETED
    "
  `);
});

test('level 5: an unknown outcome goes to a person, who aborts', () => {
  const story = play(
    { nodes: { book: { undo: true }, pay: { needs: ['book'] } } },
    { steps: { pay: () => fails('OUTCOME_UNKNOWN', 'timed out') } },
  ).resolve({ action: 'ABORT' });
  expect(story.transcript).toMatchInlineSnapshot(`
    "
    book succeeds: "book"
    pay fails: OUTCOME_UNKNOWN timed out
      diagnosis: OMISSION, NODE, TRANSIENT
      level 1 passes: Its outcome is unknown, so it cannot safely run again unless it is declared \`idempotent\` or given an \`undo\`.
      level 2 passes: The structure is sound: it lacks no input and is not too big.
      level 3 passes: No remembered fix, specialist or simpler form of the task is left to try.
      level 4 passes: No nodes wait on each other or keep invalidating each other, so the topology is not at fault.
      level 5 ESCALATE_HUMAN (ASK): Asked a person about \`pay\`.
      FAILURE escalation for HUMAN: \`pay\` failed with “timed out”, and its outcome is unknown, so it cannot safely run again unless it is declared \`idempotent\` or given an \`undo\`.
    the run is PAUSED
    operator decides: ABORT
    dead letter: TOOL, TIMEOUT
    book is undone
    the run is FAILED
    "
  `);
});

test('a parked node that is let out while the budget is spent goes on once that is raised', () => {
  const down = outage('a');
  const later = { llm: ['b/m'], needs: ['pause'] };
  const nodes = { ask: { llm: ['a/m'] }, pause: { sleep: 60_000 }, one: later, two: later, three: later };
  const story = play({ budget: { tokens: 1500 }, nodes }, { steps: { ask: inTurn(down, down, down, 'hello') } });
  const [parked, budget] = story.state.escalations.values();
  expect([parked.parkedOn !== undefined, budget.kind]).toEqual([true, 'BUDGET']);
  story.give({ type: 'probe', escalationId: parked.id }).run();
  expect([story.status, story.node('ask').phase.type]).toEqual(['PAUSED', 'Ready']);
  story.resolve({ action: 'RAISE_BUDGET', budget: { tokens: 100_000 } }, budget.id);
  expect([story.status, story.node('ask').output, story.escalation]).toEqual(['COMPLETED', 'hello', undefined]);
});

test('level 5: an outage parks the node, and a probe brings it back', () => {
  const down = outage('a');
  const story = play({ nodes: { ask: { llm: ['a/m'] } } }, { steps: { ask: inTurn(down, down, down, down, 'hello') } });
  const probe = { type: 'probe', escalationId: story.escalation.id };
  expect(story.give(probe).run().give(probe).run().transcript).toMatchInlineSnapshot(`
    "
    ask fails: SERVER_ERROR HTTP 500
      diagnosis: CRASH, NODE, TRANSIENT
      level 1 LOOP_BACK (RETRY): Tried \`ask\` again after 1 s.
    ask fails: SERVER_ERROR HTTP 500
      diagnosis: CRASH, NODE, PERSISTENT
      level 1 LOOP_BACK (RETRY): Tried \`ask\` again after 2 s.
    ask fails: SERVER_ERROR HTTP 500
      diagnosis: CRASH, NODE, PERSISTENT
      level 1 passes: Its 3 tries are spent, and it has no other healthy route.
      level 2 passes: The structure is sound: it lacks no input and is not too big.
      level 3 passes: Its routes are down, and another wording or shape would need them too.
      level 4 passes: No nodes wait on each other or keep invalidating each other, so the topology is not at fault.
      level 5 ESCALATE_HUMAN (ASK): Asked a person about \`ask\`.
      FAILURE escalation for INFRASTRUCTURE: \`ask\` has no route that works: “HTTP 500”
    the run is PAUSED
    ask fails: SERVER_ERROR HTTP 500
      diagnosis: CRASH, NODE, PERSISTENT
    the run is PAUSED
    ask succeeds: "hello"
      the escalation closes: Its route is back.
    the run is COMPLETED
    "
  `);
});
