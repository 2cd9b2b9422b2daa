import { describe, expect, test } from 'vitest';
import { nodeStatusOf } from '../../index.ts';
import { blockedOn, fails, inTurn, outage, play } from '../../testing/play.ts';

const HOUR_MS = 3_600_000;
const broken = () => fails('ACTION_FAILED', 'the disk is read-only');
const pipeline = { load: { undo: true }, save: { needs: ['load'] }, tell: { needs: ['save'] } };
const stuck = (rest, steps) =>
  play({ nodes: pipeline, ...rest }, { steps: { save: broken, tell: ({ needs }) => needs.save, ...steps } });

describe('the package', () => {
  test('quotes the error, names the declaration that would let it heal, and ranks what has not been tried first', () => {
    const { escalation } = stuck({ skills: { mirror: {} }, nodes: { save: { alternatives: ['mirror'] } } });
    expect(escalation.summary).toMatch(/read-only.*`idempotent`.*`undo`/);
    expect(escalation.ladder.map(({ level }) => level)).toEqual([1, 2, 3, 4]);
    expect(escalation.recommendations.map(({ action }) => action)).toEqual([
      'APPLY_PATCH',
      'RETRY',
      'PROVIDE_OUTPUT',
      'ABORT',
    ]);
    expect(escalation.recommendations[0].repair.changes).toMatchObject([
      { type: 'REPLACE_NODE', after: [{ method: { skill: 'mirror' } }] },
    ]);
  });

  test('quotes the error of a stack trace and not its frames, and tells two such errors apart', () => {
    const frames = '  File "totals.py", line 3, in total\n    return sum(prices)\n'.repeat(10);
    const [first, second] = ['ValueError: not a number', 'KeyError: price'].map(
      (error) => stuck({}, { save: () => fails('ACTION_FAILED', `Traceback:\n${frames}${error}`) }).escalation,
    );
    expect(first.summary).toContain('“Traceback: ValueError: not a number”');
    expect(first.incidentId).not.toBe(second.incidentId);
  });

  test.each([
    ['HUMAN', broken()],
    ['SKILL_ACQUISITION', blockedOn('translation')],
    ['SKILL_ACQUISITION', fails('INVALID_OUTPUT', 'no', { topic: 'law' })],
    ['INFRASTRUCTURE', outage('a')],
  ])('is for %s', (audience, answer) => {
    expect(play({ nodes: { x: { llm: ['a/m'] } } }, { steps: { x: () => answer } }).escalation.audience).toBe(audience);
  });

  test('shares its incident with others of the same cause, whichever node met it', () => {
    const incident = (id, answer) =>
      play({ nodes: { [id]: { llm: ['a/m'] } } }, { steps: { [id]: () => answer } }).escalation.incidentId;
    expect(incident('x', outage('a'))).toBe(incident('y', outage('a')));
    expect(incident('x', outage('a'))).not.toBe(incident('x', outage('b')));
    expect(incident('x', fails('INVALID_REQUEST', 'bad id 17'))).toBe(
      incident('x', fails('INVALID_REQUEST', 'bad id 9f3')),
    );
    expect(incident('x', fails('INVALID_REQUEST', 'bad id'))).not.toBe(
      incident('x', fails('INVALID_REQUEST', 'bad role')),
    );
  });
});

describe('decisions', () => {
  test('RETRY keeps the idempotency key, and buys one more run of an unsafe action, no more', () => {
    const story = stuck().resolve({ action: 'RETRY' });
    const keys = story
      .ordered('perform')
      .filter(({ job }) => job.node.id === 'save')
      .map(({ job }) => job.key);
    expect([story.status, keys]).toEqual(['PAUSED', [keys[0], keys[0]]]);
    expect(story.mutations.find(({ strategy }) => strategy === 'DECISION')).toMatchObject({
      proposedBy: 'operator',
      helped: false,
    });
  });

  test('a recommendation is taken by its id, or as the best one by APPROVE', () => {
    const offered = () =>
      stuck({ skills: { mirror: {} }, nodes: { save: { alternatives: ['mirror'] } } }, { mirror: () => 'mirrored' });
    expect(offered().resolve({ recommendationId: 'run.e1.r1' }).state.head.output).toEqual({ save: 'mirrored' });
    expect(offered().resolve({ action: 'APPROVE' }).state.head.output).toEqual({ save: 'mirrored' });
  });

  test('PROVIDE_OUTPUT lets the run go on, and cannot be remembered', () => {
    expect(() => stuck().resolve({ action: 'PROVIDE_OUTPUT', output: 1, remember: true })).toThrow(
      /cannot be remembered/,
    );
    const story = stuck().resolve({ action: 'PROVIDE_OUTPUT', output: 0 });
    expect([story.state.head.output, story.state.escalations.get('run.e1').resolution.fix]).toEqual([
      { tell: 0 },
      undefined,
    ]);
  });

  test('SKIP passes on the default of an optional node', () => {
    const story = play({ nodes: { x: { approve: true, optional: true, default: 'none' } } }).resolve({
      action: 'SKIP',
    });
    expect([story.state.head.output, story.deeds]).toEqual([{ x: 'none' }, []]);
  });

  test('ABORT compensates, and says who and why', () => {
    const story = stuck().resolve({ action: 'ABORT', note: 'wrong customer' });
    expect([
      story.status,
      story.deeds.at(-1),
      nodeStatusOf(story.node('load')),
      nodeStatusOf(story.node('save')),
    ]).toEqual(['FAILED', 'undo load', 'COMPENSATED', 'FAILED']);
    expect(story.state.head.failureReason).toMatch(/operator.*wrong customer.*read-only/);
  });

  test('the first decision wins, and the second is told whose it was', () => {
    const story = stuck().resolve({ action: 'PROVIDE_OUTPUT', output: 1, by: 'first' });
    expect(() => story.resolve({ action: 'ABORT' }, 'run.e1')).toThrow(
      expect.objectContaining({ code: 'CONFLICT', message: expect.stringMatching(/first has already supplied/) }),
    );
  });

  test.each([
    [{}],
    [{ action: 'SKIP' }],
    [{ action: 'PROVIDE_OUTPUT' }],
    [{ action: 'APPLY_PATCH' }],
    [{ action: 'RAISE_BUDGET' }],
    [{ recommendationId: 'nope' }],
    [{ action: 'ABORT', recommendationId: 'run.e1.r1' }],
  ])('%o is refused, and changes nothing', (decision) => {
    const story = stuck();
    const before = JSON.stringify([...story.state.nodes, ...story.state.escalations]);
    expect(() => story.resolve(decision)).toThrow(expect.objectContaining({ code: 'BAD_USER_INPUT' }));
    expect(JSON.stringify([...story.state.nodes, ...story.state.escalations])).toBe(before);
  });
});

describe('approvals', () => {
  test('nothing runs before its approval, and a retry of the same action needs no other', () => {
    const story = play(
      { nodes: { x: { approve: true, safe: true } } },
      { steps: { x: inTurn(fails('OVERLOADED'), 1) } },
    );
    expect([story.escalation.kind, story.node('x').attempts]).toEqual(['APPROVAL', []]);
    expect(story.resolve({ action: 'APPROVE' }).status).toBe('COMPLETED');
  });

  test('an action that a repair changes needs a new approval', () => {
    const story = play(
      { skills: { mirror: { safe: true } }, nodes: { x: { approve: true, safe: true, alternatives: ['mirror'] } } },
      { steps: { x: () => fails('AUTH'), mirror: () => 1 } },
    );
    story.resolve({ action: 'APPROVE' });
    expect([story.escalation.summary, story.deeds]).toEqual([expect.stringContaining('has changed'), ['do x']]);
    expect(story.resolve({ action: 'APPROVE' }).status).toBe('COMPLETED');
  });
});

describe('budgets', () => {
  const llm = { llm: ['a/m'] };

  test('a fan-out stays within its budget, asks once, and goes on when it is raised', () => {
    const nodes = Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`n${n}`, llm]));
    const story = play({ budget: { tokens: 2500 }, nodes: { ...nodes, free: {} } });
    expect([story.state.head.spent.tokens, story.state.escalations.size, nodeStatusOf(story.node('free'))]).toEqual([
      2000,
      1,
      'COMPLETED',
    ]);
    expect(story.escalation).toMatchObject({ kind: 'BUDGET', audience: 'RESOURCE_MANAGEMENT' });
    expect(() => story.resolve({ action: 'RAISE_BUDGET', budget: { tokens: 2600 } })).toThrow(/spent already/);
    expect(story.resolve({ action: 'APPROVE' }).state.head.budget).toEqual({ tokens: 5800 });
    expect(story.resolve({ action: 'RAISE_BUDGET', budget: { tokens: 8000 } }).status).toBe('COMPLETED');
  });

  test('no repair is made once it is spent, and the climb goes on where it stopped', () => {
    const story = play(
      { budget: { usd: 0.01 }, nodes: { x: llm } },
      { steps: { x: inTurn(fails('INVALID_OUTPUT'), 1) } },
    );
    expect(story.log).toEqual(['5 ESCALATE_HUMAN ASK']);
    expect(story.resolve({ action: 'RAISE_BUDGET' }).log.at(-1)).toBe('1 LOOP_BACK FEEDBACK');
    expect(story.state.head.spentOnRepairs).toEqual({ usd: 0.01, tokens: 1000 });
  });

  test('neither a stated wait nor being paused counts against the time budget', () => {
    const budget = { timeMs: 5000 };
    const limited = fails('RATE_LIMIT', 'later', { retryAfterMs: 6000 });
    const waited = play({ budget, nodes: { x: {} } }, { steps: { x: inTurn(limited, 1) } });
    expect([waited.status, waited.now > 5000]).toEqual(['COMPLETED', true]);
    expect(
      play({ budget, nodes: { x: { approve: true } } })
        .wait(HOUR_MS)
        .resolve({ action: 'APPROVE' }).status,
    ).toBe('COMPLETED');
  });
});

describe('timeouts', () => {
  const timed = (onTimeout, save) =>
    stuck({
      escalation: { timeoutMs: HOUR_MS, onTimeout },
      nodes: { ...pipeline, save: { needs: ['load'], ...save } },
    });

  test('fail: the run is aborted at the deadline, and not before', () => {
    const story = timed('fail').wait(HOUR_MS - 1);
    expect(story.status).toBe('PAUSED');
    expect([story.wait(1).status, story.state.escalations.get('run.e1').status, story.deeds.at(-1)]).toEqual([
      'FAILED',
      'EXPIRED',
      'undo load',
    ]);
  });

  test('notify: it stays open, with a reminder each time', () => {
    expect(timed('notify').wait(HOUR_MS).wait(HOUR_MS).escalation).toMatchObject({
      reminders: 2,
      deadlineAt: 3 * HOUR_MS,
    });
  });

  test('default: the declared default is taken, and without one the run fails', () => {
    expect(timed('default', { default: 'later' }).wait(HOUR_MS).state.head.output).toEqual({ tell: 'later' });
    expect(timed('default').wait(HOUR_MS).status).toBe('FAILED');
  });
});

describe('flagging a finished output', () => {
  const flagged = () =>
    play(
      { nodes: { draft: { llm: ['a/m'] }, post: { needs: ['draft'], undo: true }, other: {} } },
      {
        steps: {
          draft: ({ feedback }) => ({ confidence: 0.9, feedback }),
          post: ({ needs }) => needs.draft.feedback ?? null,
        },
      },
    ).give({ type: 'flag', nodeId: 'draft', by: 'editor', reason: 'wrong date' });

  test('lists what was computed from it, counts against its accuracy, and leaves the run finished', () => {
    const story = flagged();
    expect(story.escalation).toMatchObject({ kind: 'FLAGGED_OUTPUT', affected: ['post'] });
    expect([story.status, story.ordered('observe').at(-1).wrong]).toEqual(['COMPLETED', true]);
    expect([story.resolve({ action: 'APPROVE' }).status, story.ordered('observe').at(-1).wrong]).toEqual([
      'COMPLETED',
      false,
    ]);
  });

  test('RETRY undoes and redoes what was built on it, and nothing else', () => {
    const story = flagged().resolve({ action: 'RETRY' });
    expect(story.deeds.slice(3)).toEqual(['undo post', 'do draft', 'do post']);
    expect(story.state.head.output).toEqual({ post: 'editor: wrong date', other: 'other' });
  });

  test('ABORT compensates the finished run', () => {
    const story = flagged().resolve({ action: 'ABORT' });
    expect([story.status, story.deeds.at(-1), story.letters[0].mode]).toEqual([
      'FAILED',
      'undo post',
      'CASCADE_ESCALATION',
    ]);
  });
});

describe('under `repair: suggest`, a remembered decision is not asked for again', () => {
  const lacking =
    (id) =>
    ({ needs, draft }) =>
      draft ? 'rough' : (needs[id] ?? blockedOn(id));
  const skills = { backup: { safe: true }, other: { safe: true } };
  const replaceable = { x: { safe: true, alternatives: ['backup'] } };
  const approve = { action: 'APPROVE' };
  const patch = { action: 'APPLY_PATCH', patch: [{ type: 'REPLACE_NODE', id: 'x', skill: 'other' }] };

  test.each([
    ['an alternative', replaceable, broken, approve, '3 REPLACE_NODE ANALOGIZE'],
    ['a patch', replaceable, broken, patch, '3 REPLACE_NODE ANALOGIZE'],
    ['an edge', { x: {}, y: {} }, lacking('y'), approve, '3 ADD_EDGE ANALOGIZE'],
    ['buffers', { x: { safe: true }, y: { safe: true, needs: ['x'] } }, lacking('y'), approve, '4 ADD_EDGE BUFFERS'],
  ])('%s', (_, nodes, x, decision, entry) => {
    const definition = { repair: 'suggest', skills, nodes };
    const steps = { x, backup: () => 1, other: () => 2 };
    const first = play(definition, { steps });
    const { id } = first.escalation;
    const { fix } = first.resolve({ ...decision, remember: true }).state.escalations.get(id).resolution;

    const next = play(definition, { steps, circumstances: { fixes: [fix] } });
    expect([next.status, next.log.at(-1), next.mutations.at(-1).decisionId]).toEqual(['COMPLETED', entry, id]);
    const unrelated = { fixes: [{ ...fix, fingerprint: 'another' }] };
    expect(play(definition, { steps, circumstances: unrelated }).status).toBe('PAUSED');
  });
});
