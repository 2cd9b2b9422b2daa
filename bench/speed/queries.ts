import { readdirSync, readFileSync } from 'node:fs';
import { type ExecutableDefinitionNode, parse, print, visit } from 'graphql';
import type { Served } from './project.ts';
import { median, percentile, timed } from './report.ts';

const SOURCE = new URL('../../apps/web/src/', import.meta.url);
const WARM_UPS = 3;

export interface QueryTiming {
  name: string;
  variables: object;
  medianMs: number;
  p95Ms: number;
}

/** The console's operations and fragments, read from its source so that they cannot drift from it. */
function readDefinitions(): ExecutableDefinitionNode[] {
  return readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.tsx?$/.test(name))
    .flatMap((name) => [...readFileSync(new URL(name, SOURCE), 'utf8').matchAll(/graphql\(\s*`([^`]*)`/g)])
    .flatMap(([, text = '']) => parse(text.replaceAll(/@_?unmask/g, '')).definitions as ExecutableDefinitionNode[]);
}

function textOf(name: string, definitions: ExecutableDefinitionNode[]): string {
  const find = (kind: string, wanted: string): ExecutableDefinitionNode => {
    const found = definitions.find((definition) => definition.kind === kind && definition.name?.value === wanted);
    if (!found) throw new Error(`The console no longer has ${wanted}.`);
    return found;
  };
  const used = new Set([find('OperationDefinition', name)]);
  for (const definition of used) {
    visit(definition, { FragmentSpread: (spread) => void used.add(find('FragmentDefinition', spread.name.value)) });
  }
  return [...used].map(print).join('\n');
}

async function casesOf(served: Served): Promise<[name: string, variables?: object][]> {
  const { runs, incidents, deadLetterGroups } = await served.ask(`{
    runs(last: 1) { nodes { id } }
    incidents(first: 1) { nodes { id } }
    deadLetterGroups(first: 1) { nodes { fingerprint } }
  }`);
  // An order, a short id, a key, a customer, a ninth of the runs, nearly all, none, and one too short for the index.
  const searches = [
    'a-1000777',
    runs.nodes[0].id.slice(-7),
    'shop:777',
    'customer77@',
    'ZÜRICH',
    'order',
    'absent',
    '東京',
  ];
  const from = new Date(Date.now() - 30 * 86_400_000).toISOString();
  const filtered = (name: string, ...filters: object[]): [string, object][] =>
    filters.map((filter) => [name, { filter }]);
  // As the console asks, which counts a search's runs only so far.
  const searched = (...filters: object[]): [string, object][] =>
    filters.map((filter) => ['Runs', { filter, countUpTo: 200 }]);
  return [
    ['Overview', { period: 'HOUR' }],
    ['Overview', { period: 'DAY' }],
    ['Overview', { period: 'MONTH', timeZone: 'Asia/Kolkata' }],
    ['Repairs', { period: 'MONTH' }],
    ['Counts'],
    ['MostRepaired', { period: 'MONTH' }],
    ['RepairedSteps'],
    ['DepartedRuns', { ids: [runs.nodes[0].id] }],
    ['EarlierStart', { key: 'shop:777' }],
    ...filtered('UnfinishedRuns', { workflow: 'flow1' }),
    ...filtered('DeadLetterIds', { recovered: false }),
    ['WorkflowNames'],
    ['WorkflowList', { period: 'MONTH' }],
    ['WorkflowFile', { name: 'flow1' }],
    ['WorkflowTotals', { name: 'flow1', period: 'MONTH' }],
    ['Palette', { search: 'a-1000777' }],
    ['Palette', { search: 'order' }],
    ['Inbox', { decided: false }],
    ['Inbox', { decided: true }],
    ['IncidentMembers', { id: incidents.nodes[0].id }],
    ['Breakers'],
    ['BreakerHistory'],
    ['Replays'],
    ['RememberedFixes'],
    ['AuditTrail'],
    ...filtered('AuditTrail', { except: ['startRun'] }, { actions: ['startRun'], from }),
    ['Warnings'],
    ...filtered('DeadLetterGroups', {}, { recovered: false }, { dismissed: true }),
    ...filtered('DeadLetters', { fingerprint: deadLetterGroups.nodes[0].fingerprint, recovered: false }),
    ...filtered('Runs', {}, { from }, { workflow: 'flow1' }, { retrying: true }, { waiting: true }),
    ...filtered(
      'Runs',
      { status: ['COMPLETED'] },
      { status: ['COMPLETED', 'FAILED'] },
      { status: ['EXECUTING', 'VERIFYING'] },
    ),
    ...filtered(
      'Runs',
      { status: ['COMPLETED'], level: [1, 2, 3, 4], degraded: false, from },
      { degraded: true },
      { degraded: false },
      { workflow: 'flow1', status: ['FAILED'], from },
    ),
    ...searched(...searches.map((search) => ({ search }))),
    ...searched(
      { search: 'customer77@', status: ['COMPLETED'], from },
      { search: 'order', status: ['FAILED'] },
      { search: 'order', status: ['COMPLETED'] },
      { search: 'order', workflow: 'flow1' },
      { search: 'zürich', from },
    ),
    ...filtered(
      'MutationLog',
      {},
      { workflow: 'flow1' },
      { type: ['ADD_EDGE'] },
      { system: ['CRASH'], from },
      { helped: true },
      { workflow: 'flow1', nodeId: 'step3', level: [1, 2, 3, 4], onePerRepair: true, from },
      { model: 'none/none' },
    ),
  ];
}

/** Times each list and chart query of the console over HTTP, the slowest first. */
export async function timeQueries(served: Served, repeats: number): Promise<QueryTiming[]> {
  const definitions = readDefinitions();
  const timings: QueryTiming[] = [];
  for (const [name, variables = {}] of await casesOf(served)) {
    const text = textOf(name, definitions);
    const timesMs: number[] = [];
    while (timesMs.length < WARM_UPS + repeats)
      timesMs.push(await timed(() => served.ask(text, { first: 50, seesAll: true, ...variables })));
    timesMs.splice(0, WARM_UPS);
    timings.push({ name, variables, medianMs: median(timesMs), p95Ms: percentile(timesMs, 0.95) });
  }
  return timings.sort((a, b) => b.p95Ms - a.p95Ms);
}
