// Random definitions for `sketch`, with every kind of step, nested.

export const NAMES = ['n0', 'n1', 'n2', 'n3', 'n4', 'n5', 'n6'];

const LISTS = '[["x", "y"], ["y", "x", "z"], ["x"], ["z", "z"], []]';

/** An expression for a small number that depends on all the digits in a value. */
export const digitOf = (value) =>
  `[...JSON.stringify(${value} ?? 0).replace(/\\D/g, "")].reduce((sum, digit) => sum + Number(digit), 0)`;

/** A condition and a list that change when that value does. */
export const conditionOn = (value) => `=${digitOf(value)} % 3 > 0`;
const listFrom = (value) => `=${LISTS}[${digitOf(value)} % 5]`;

function methodOf({ one }) {
  return one(
    { llm: ['a/m'] },
    { llm: ['a/m', 'b/m'] },
    { safe: true },
    { safe: true },
    { undo: true },
    { undo: true },
    { safe: true, undo: true },
    { worker: true, undo: true },
    {},
    { pivot: true },
  );
}

function actionOf(roll, sees) {
  const { chance, one } = roll;
  return {
    ...methodOf(roll),
    with: { sees, amount: 5, items: [1, 2, 3, 4, 5] },
    ...(chance(0.25) && { split: 'items' }),
    ...(chance(0.25) && { alternatives: ['one', 'two'] }),
    ...(chance(0.2) && { schema: { type: 'object', properties: { a: {}, b: {} } } }),
    commitment: one('committed', 'tentative', 'exploratory'),
  };
}

function flowOf(roll, sees, place) {
  const { chance, one } = roll;
  const limit = chance(0.4) && { timeoutMs: 5000 };
  const leaves = [
    () => ({ value: sees }),
    () => ({ sleep: one(100, 60_000) }),
    () => ({ wait: { event: 'ping', key: one(undefined, 'k') }, ...limit }),
    () => ({ ask: 'Which?', ...limit }),
  ];
  const group = () => ({
    nodes: graphOf(roll, { ...place, depth: place.depth + 1 }),
    output: one(undefined, '=needs.n0'),
    ...limit,
    ...(chance(0.2) && { undo: true }),
  });
  const file = () => ({ workflow: 'other', with: { sees }, ...limit });
  return one(...leaves, ...(place.depth < 2 ? [group, group, group] : []), ...(place.isFile ? [] : [file]))();
}

function nodeOf(roll, earlier, place) {
  const { chance, one } = roll;
  const isFlow = () => chance(place.flow);
  const needs = earlier.filter(() => chance(0.55));
  const read = () => (needs.length > 0 ? `needs.${one(...needs)}` : one('job.item', 'job.previous', 'input'));
  const sees = `=[job.item, job.previous, input, ${one('0', read())}]`;
  const isAny = needs.length > 0 && isFlow();
  const loop = () => ({
    until: conditionOn('output'),
    max: one(1, 2, 3),
    everyMs: one(undefined, 10_000),
    collect: chance(0.3),
    onMax: one('ask', 'keep'),
  });
  const rule = () => ({
    if: one(undefined, conditionOn('args')),
    edit: ['amount'],
    onReject: one('cancel', 'skip', 'skip'),
    timeoutMs: one(undefined, 5000),
  });
  return {
    [isAny ? 'needsAny' : 'needs']: needs,
    ...(isFlow() ? flowOf(roll, sees, place) : actionOf(roll, sees)),
    ...(isFlow() && { if: conditionOn(read()) }),
    ...(isFlow() && { each: listFrom(read()), concurrency: one(undefined, 1, 2) }),
    ...(isFlow() && chance(0.5) && { repeat: loop() }),
    ...(chance(0.2) && { default: 'none' }),
    check: chance(0.2),
    optional: chance(0.15),
    approve: chance(0.1) && one(true, rule()),
  };
}

function graphOf(roll, place) {
  const names = NAMES.slice(0, 1 + roll.below(place.depth > 0 ? 3 : place.flow > 0 ? 5 : 7));
  return Object.fromEntries(names.map((name, at) => [name, nodeOf(roll, names.slice(0, at), place)]));
}

export function randomWorkflow(roll) {
  const { one } = roll;
  const flow = one(0, 0.2, 0.35, 0.5);
  const skills = {
    one: { ...methodOf(roll), topics: ['law'] },
    two: { ...methodOf(roll), topics: ['law', 'gap'] },
  };
  return {
    nodes: graphOf(roll, { flow, depth: 0 }),
    files: { other: { skills, nodes: graphOf(roll, { flow, depth: 2, isFile: true }) } },
    skills,
    models: { 'a/m': {}, 'b/m': {} },
    reviewers: one([], ['c/m']),
    planner: one([], ['c/m']),
    repair: one('auto', 'auto', 'auto', 'suggest', 'off'),
    concurrency: one(1, 32, 32),
    budget: one({}, {}, {}, { tokens: 4000 }, { timeMs: 3000 }),
    escalation: { timeoutMs: 1_000_000, onTimeout: one('fail', 'notify', 'default') },
  };
}
