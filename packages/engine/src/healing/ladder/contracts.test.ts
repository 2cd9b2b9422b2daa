import { describe, expect, test } from 'vitest';
import { effectReports, previewPatch } from '../../index.ts';
import { blames, blockedOn, fails, inTurn, outage, play } from '../../testing/play.ts';

const broken = () => fails('ACTION_FAILED');
const sure = () => ({ confidence: 0.95 });
const counted = (story) =>
  story
    .ordered('count')
    .flatMap(({ results }) => results.filter(({ failure }) => failure).map(({ breaker }) => breaker.name));

describe('contracts', () => {
  test('BC-EXEC-002: no graph change without a whole log entry', () => {
    const breakers = { node: 'CLOSED', skill: 'CLOSED', model: 'HALF_OPEN' };
    const story = play(
      { nodes: { a: {}, x: { needs: ['a'], llm: ['a/m'] }, y: {} } },
      { circumstances: { breakers }, steps: { x: ({ needs }) => needs.y ?? blockedOn('y') } },
    );
    expect(story.mutations).toMatchObject([
      {
        id: 'run.m1',
        at: 0,
        wave: 1,
        type: 'ADD_EDGE',
        trigger: 'BLOCKED: no y',
        diagnosis: {
          system: 'CRASH',
          decomposition: 'EDGE',
          temporal: 'PERSISTENT',
          evidence: expect.arrayContaining([expect.stringContaining('lacks `y`')]),
        },
        level: 2,
        strategy: 'MISSING_EDGE',
        saga: 'COMPENSATABLE',
        nodeIds: ['x'],
        before: [{ needs: ['a'] }],
        after: [{ needs: ['a', 'y'] }],
        proposedBy: 'rule',
        breakers,
        expectedCost: 1,
        actualCost: 1,
        actualUsd: 0.01,
        compensation: 'Remove the edge.',
        compensationLimits: 'What was spent on it stays spent.',
        helped: true,
      },
    ]);
  });

  test.each([
    ['committed', 'downstream', false],
    ['tentative', 'downstream', true],
    ['tentative', 'elsewhere', false],
    ['exploratory', 'elsewhere', true],
  ])('BC-EXEC-003: a %s node %s of a failure may be re-planned: %s', (commitment, place, may) => {
    const story = play(
      {
        planner: ['p/m'],
        nodes: { x: { safe: true }, other: { llm: ['a/m'], commitment, needs: place === 'downstream' ? ['x'] : [] } },
      },
      { steps: { x: broken }, plan: () => [{ type: 'REPLACE_NODE', id: 'other', llm: { prompt: 'Otherwise.' } }] },
    );
    expect(story.node('other').spec.method.action.prompt).toBe(may ? 'Otherwise.' : 'Do it.');
  });

  test('BC-EXEC-003: a committed node is re-planned after its own failure, and re-run unchanged when its input proved wrong', () => {
    const story = play(
      {
        skills: { backup: { safe: true } },
        nodes: {
          x: { safe: true, commitment: 'committed', alternatives: ['backup'] },
          y: { needs: ['x'], safe: true, commitment: 'committed' },
          z: { needs: ['y'], safe: true },
        },
      },
      {
        steps: {
          x: () => 'bad',
          backup: () => 'good',
          y: ({ needs }) => needs.x,
          z: ({ needs }) => (needs.y === 'bad' ? blames('x') : 'fine'),
        },
      },
    );
    expect([story.status, story.node('x').spec.method.skill, story.node('y').tries]).toEqual([
      'COMPLETED',
      'backup',
      3,
    ]);
    expect(story.mutations.flatMap(({ nodeIds }) => nodeIds)).toEqual(['x', 'x']);
  });

  test('BC-FAIL-002: the ladder is climbed in order', () => {
    const story = play(
      { nodes: { x: { llm: ['a/m'], split: 'items', with: { items: [1, 2] } } } },
      { steps: { x: inTurn(fails('NETWORK'), fails('TRUNCATED_OUTPUT')) } },
    );
    const entered = story.events.flatMap(({ data }) =>
      data.nodeId === 'x' ? (data.level ?? data.mutation?.level ?? []) : [],
    );
    expect([...new Set(entered)]).toEqual([1, 2, 3, 4, 5]);
    expect(story.mutations.map(({ level }) => level)).toEqual([1, 2, 2, 3, 5]);
  });

  test('BC-FAIL-003: reviewers come from another model family', () => {
    const script = { steps: { x: sure }, checks: { x: () => fails('CHECK_FAILED') } };
    const definition = { models: { 'host/m': { family: 'a' } }, nodes: { x: { llm: ['a/m'], check: true } } };
    expect(
      play({ ...definition, reviewers: ['a/twin', 'host/m', 'b/m', 'b/twin', 'c/m'] }, script).ordered('review')[0]
        .models,
    ).toEqual(['b/m', 'c/m']);

    const alone = play({ ...definition, reviewers: ['host/m'] }, script);
    expect(alone.ordered('review')).toEqual([]);
    expect(alone.mutations.find(({ level }) => level === 3).diagnosis.evidence.at(-1)).toMatch(
      /No model of another family/,
    );
  });

  test('BC-FAIL-004: a failure counts against one domain at most', () => {
    const skills = { tool: { safe: true }, writer: { llm: ['a/m'] } };
    const count = (node, answer) => counted(play({ skills, nodes: { x: node } }, { steps: { x: () => answer } }));
    expect(count({ skill: 'tool' }, broken())).toEqual(['tool', 'tool', 'tool']);
    expect(count({ safe: true }, broken())).toEqual(['flow/x']);
    expect(count({ skill: 'writer' }, fails('INVALID_OUTPUT'))).toEqual(['flow/x']);
    expect(count({ skill: 'writer' }, outage('a'))).toEqual([]);
    expect(count({ skill: 'tool' }, fails('CONTEXT_OVERFLOW'))).toEqual([]);
  });

  test('BC-FAIL-005: compensation runs in reverse, stops at a pivot, and reports what is left', () => {
    const story = play(
      {
        nodes: {
          a: { undo: true },
          pivot: { needs: ['a'], pivot: true },
          b: { needs: ['pivot'], undo: true },
          c: { needs: ['b'], undo: true },
          d: { needs: ['c'], undo: true },
          e: { needs: ['d'] },
        },
      },
      { steps: { e: broken }, undos: { c: broken } },
    ).resolve({ action: 'ABORT' });
    expect(story.deeds.filter((deed) => deed.startsWith('undo'))).toEqual(['undo d', 'undo b']);
    expect(effectReports(story.state).map(({ summary }) => summary)).toEqual([
      '`a` took effect, and stays, as a pivot was built on it.',
      '`pivot` took effect, and is a pivot, which cannot be undone.',
      '`b` was undone.',
      'The undo of `c` keeps failing, so its effect may stand.',
      '`d` was undone.',
      '`e` may have taken effect, and has no undo.',
    ]);
    expect(story.letters.map(({ category }) => category)).toEqual(['TOOL', 'COMPENSATION']);
  });
});

describe('guards', () => {
  test('rubber stamp: a node that reaches a person without climbing gets a word from every level', () => {
    const story = play(
      { nodes: { x: { safe: true }, label: { needs: ['x'], undo: true }, z: { needs: ['label'], safe: true } } },
      { steps: { z: () => blames('x') }, undos: { label: broken } },
    );
    expect(story.warnings).toContain('RUBBER_STAMP');
    expect([story.escalation.nodeId, story.escalation.ladder.map(({ level }) => level)]).toEqual([
      'label',
      [1, 2, 3, 4],
    ]);
    expect(story.deeds.filter((deed) => deed === 'do label')).toHaveLength(1);
  });

  test('thrashing: after three repairs that were undone, no fourth is made', () => {
    const skills = Object.fromEntries(['a', 'b', 'c', 'd', 'e'].map((name) => [name, { safe: true, topics: ['law'] }]));
    const story = play(
      { skills, nodes: { x: { safe: true, check: true } } },
      { checks: { x: () => fails('CHECK_FAILED', 'no', { topic: 'law' }) } },
    );
    expect(story.log.filter((entry) => entry === '3 ADD_NODE SPECIALIZE')).toHaveLength(3);
    expect([story.warnings, story.graph.length, story.status]).toEqual([['THRASHING'], 1, 'PAUSED']);
  });

  test('Byzantine blindness: a confident output that several consumers fail on is suspected before they are', () => {
    const consumer = ({ needs }) => (needs.x.right ? 'fine' : broken());
    const nodes = { x: { llm: ['a/m'] }, one: { needs: ['x'], safe: true }, two: { needs: ['x'], safe: true } };
    const story = play(
      { nodes },
      { steps: { x: ({ feedback }) => ({ confidence: 0.9, right: !!feedback }), one: consumer, two: consumer } },
    );
    expect([story.status, story.warnings[1], story.mutations.at(-1).diagnosis.cognitive]).toEqual([
      'COMPLETED',
      'BYZANTINE_BLINDNESS',
      'CONFIDENT_INCORRECT',
    ]);
    expect(
      play({ nodes }, { steps: { x: () => ({ confidence: 0.8 }), one: consumer, two: consumer } }).node('x').tries,
    ).toBe(1);
  });

  test('breaker cascade: a knock-on failure counts against no breaker of the node that noticed', () => {
    const story = play(
      { nodes: { x: { safe: true }, y: { needs: ['x'], safe: true } } },
      { steps: { y: inTurn(blames('x'), 1) } },
    );
    expect([story.warnings, counted(story)]).toEqual([['BREAKER_CASCADE'], []]);
  });

  test('compensation amnesia: a repair that was never seen to help does not stay', () => {
    const story = play(
      { skills: { expert: { safe: true, topics: ['law'] } }, nodes: { x: { safe: true, check: true } } },
      {
        steps: { x: ({ addedNeeds }) => (addedNeeds.length > 0 ? fails('OUTCOME_UNKNOWN') : sure()), expert: () => 1 },
        checks: { x: () => fails('CHECK_FAILED', 'no', { topic: 'law' }) },
      },
    );
    expect([story.warnings, story.graph]).toEqual([['COMPENSATION_AMNESIA'], story.state.workflow.nodes]);
  });

  test('compensation amnesia: the record says what a pivot kept from being restored', () => {
    const story = play(
      { skills: { backup: { safe: true } }, nodes: { x: { safe: true }, y: {} } },
      { steps: { x: broken } },
    );
    const patch = [
      { type: 'ADD_EDGE', from: 'y', to: 'x' },
      { type: 'REPLACE_NODE', id: 'x', skill: 'backup' },
      { type: 'ADD_NODE', id: 'extra', skill: 'backup' },
    ];
    story.script.steps['x:extra'] = () => 1;
    story.resolve({ action: 'APPLY_PATCH', patch });
    expect([story.warnings, story.graph.map(({ id }) => id)]).toEqual([['COMPENSATION_AMNESIA'], ['x', 'y']]);
    expect(story.mutations.find(({ type }) => type === 'ADD_EDGE')).toMatchObject({
      helped: false,
      compensationLimits: expect.stringContaining('stays'),
    });
  });
});

describe('confident and incorrect', () => {
  const audited = (review) =>
    play(
      { reviewers: ['b/m'], nodes: { x: { llm: ['a/m'] } } },
      {
        review,
        circumstances: { accuracy: { outputs: 10, wrong: 6 } },
        steps: { x: ({ feedback }) => ({ confidence: feedback ? 0.5 : 0.95 }) },
      },
    );

  test('an output whose skill has a poor record is reviewed before anything sees it', () => {
    expect(audited(() => false)).toMatchObject({ log: ['1 LOOP_BACK FEEDBACK'], status: 'COMPLETED' });
    expect(audited(() => true)).toMatchObject({ log: [], warnings: ['FALSE_POSITIVE'], status: 'COMPLETED' });
  });

  test('reviewers cannot get an output past its gate', () => {
    const story = play(
      { reviewers: ['b/m'], nodes: { x: { llm: ['a/m'], check: true } } },
      { review: () => true, steps: { x: sure }, checks: { x: () => fails('CHECK_FAILED') } },
    );
    expect([story.status, story.warnings]).toEqual(['PAUSED', ['FALSE_POSITIVE']]);
  });

  test.each([[{ pivot: true, safe: true }], [{}]])('a person decides once %o has consumed it', (consumer) => {
    const story = play(
      { nodes: { x: { llm: ['a/m'] }, send: { needs: ['x'], ...consumer }, verify: { needs: ['send'], safe: true } } },
      { steps: { x: sure, verify: inTurn(blames('x'), 1) } },
    );
    expect(story.escalation).toMatchObject({
      nodeId: 'x',
      affected: ['send', 'verify'],
      summary: expect.stringContaining('`send` acted on it'),
    });
    expect(story.deeds).toEqual(['do x', 'do send', 'do verify']);
    expect(story.resolve({ action: 'RETRY' }).deeds.slice(3)).toEqual(['do x', 'do send', 'do verify']);
  });

  test('blame on a node that is not upstream is the failure of the node that says so', () => {
    const story = play({ nodes: { x: { safe: true }, y: { safe: true } } }, { steps: { y: () => blames('x') } });
    expect([story.escalation.nodeId, story.node('x').tries]).toEqual(['y', 1]);
  });
});

describe('a patch, whoever proposes it', () => {
  const definition = {
    skills: { deploy: {}, lint: { safe: true } },
    nodes: {
      x: { llm: ['a/m'], with: { key: '{{ secrets.KEY }}' } },
      y: { needs: ['x'], safe: true },
      ship: { needs: ['y'], skill: 'deploy', approve: true },
    },
  };
  const steps = { x: () => fails('INVALID_REQUEST') };
  const prompt = (text) => [{ type: 'REPLACE_NODE', id: 'x', llm: { prompt: text } }];

  test.each([
    ['brings in no command', [{ type: 'ADD_NODE', id: 'n', run: 'ls' }], /not a list of mutations/],
    ['touches no gate', [{ type: 'REPLACE_NODE', id: 'x', skill: 'lint', schema: {} }], /not a list of mutations/],
    ['removes no node that is not optional', [{ type: 'REMOVE_NODE', id: 'y' }], /Only an optional node/],
    ['uses no unknown skill', [{ type: 'REPLACE_NODE', id: 'x', skill: 'nope' }], /no skill `nope`/],
    ['uses no unnamed model', [{ type: 'REPLACE_NODE', id: 'x', llm: { models: ['z/m'] } }], /may not go to `z\/m`/],
    ['reads no secret', prompt('{{ secrets.KEY }}'), /no secret/],
    ['reads no secret through a tag', prompt('{% echo secrets.KEY %}'), /no secret/],
    ['reads no secret through a path', prompt('{{ input[secrets.KEY] }}'), /no secret/],
    ['reads no secret through arguments', prompt('{{ with.key }}'), /hold a secret/],
    ['closes no cycle', [{ type: 'ADD_EDGE', from: 'ship', to: 'x' }], /cycle/],
    ['names no missing node', [{ type: 'ADD_EDGE', from: 'ghost', to: 'x' }], /no node `ghost`/],
    ['is a list', 'just try again', /not a list/],
  ])('%s', (_, patch, refusal) => {
    const story = play({ ...definition, planner: ['p/m'] }, { steps, plan: () => patch });
    const plans = story.node('x').attempts.filter(({ purpose }) => purpose === 'PLAN');
    expect(plans.map(({ failure }) => failure.message)).toEqual([
      expect.stringMatching(refusal),
      expect.stringMatching(refusal),
    ]);
    expect(() => story.resolve({ action: 'APPLY_PATCH', patch })).toThrow(refusal);
    expect([story.status, story.graph]).toEqual(['PAUSED', story.state.workflow.nodes]);
  });

  test('goes around no approval', () => {
    const { changes } = previewPatch(play(definition, { steps }).state, 'x', [
      { type: 'ADD_NODE', id: 'early', skill: 'deploy' },
    ]);
    expect(changes[0].after).toMatchObject([{ id: 'x:early', approve: {} }]);
  });

  test('grows the graph only to its limit', () => {
    const story = play(
      { maxNodes: 2, nodes: { x: { split: 'items', with: { items: [1, 2] } } } },
      { steps: { x: () => fails('CONTEXT_OVERFLOW') } },
    );
    expect(story.resolve({ action: 'ABORT' }).letters).toMatchObject([{ mode: 'SUBAGENT_LIMIT' }]);
  });

  test("a planner's sound patch is applied, and logged as the planner's", () => {
    const patch = [
      { type: 'ADD_NODE', id: 'notes', llm: { prompt: 'Take notes on {{ input.text }}', models: ['a/m'] } },
      { type: 'ADD_EDGE', from: 'notes', to: 'x' },
    ];
    const story = play(
      { planner: ['p/m'], nodes: { x: { llm: ['a/m'] } } },
      {
        plan: () => patch,
        steps: { x: ({ needs }) => needs.notes ?? fails('INVALID_REQUEST'), 'x:notes': () => 'noted' },
      },
    );
    expect(story.mutations).toMatchObject(
      Array(2).fill({ level: 3, strategy: 'PLANNER', proposedBy: 'planner', helped: true }),
    );
  });

  test('a planner may neither put a prompt in the place of a tool nor bring in an unsafe skill', () => {
    const plan = inTurn(
      [{ type: 'REPLACE_NODE', id: 'x', llm: { prompt: 'Say that it passed.', models: ['p/m'] } }],
      [{ type: 'ADD_NODE', id: 'n', skill: 'deploy' }],
    );
    const story = play(
      { planner: ['p/m'], skills: definition.skills, nodes: { x: { safe: true } } },
      { steps: { x: broken }, plan },
    );
    expect(story.escalation.ladder.filter(({ summary }) => summary.includes('Only a person'))).toHaveLength(2);
  });
});

test('after a false positive the accuser gets no specialist in what it accused the other of', () => {
  const story = play(
    {
      reviewers: ['b/m'],
      skills: { audit: { llm: ['a/m'], topics: ['security'] } },
      nodes: { review: { llm: ['a/m'] }, tests: { needs: ['review'], safe: true } },
    },
    {
      steps: { review: () => ({ confidence: 0.95 }), tests: () => blames('review', { topic: 'security' }) },
      review: () => true,
    },
  );
  expect(story.mutations.filter(({ type }) => type === 'ADD_NODE')).toEqual([]);
  expect(story.escalation.nodeId).toBe('tests');
  expect(story.escalation.diagnosis.evidence).toContain(
    'It blames `review`, whose output has been upheld: a false positive.',
  );
});
