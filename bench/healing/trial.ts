import { chance, shuffled } from './chance.ts';
import type { Fault } from './faults.ts';

export interface Task {
  id: string;
  parents: string[];
}

export interface Step extends Task {
  role: Fault['site'] | 'compute';
  /** The edges that the workflow declares. `parents` are those that the step really needs. */
  needs: string[];
  isChecked: boolean;
  hasAlternative: boolean;
}

/** One graph with one fault in it. Every policy gets the same. */
export interface Trial {
  seed: string;
  fault: Fault;
  steps: Map<string, Step>;
  site: string;
  consumer: string;
  /** The id of what the site cannot do without. */
  lacked?: string;
}

export interface Ending {
  /** `asked`: it stopped, and a person has to act. `dropped`: it stopped, and nobody was told. */
  status: 'finished' | 'asked' | 'dropped';
  outputs: Map<string, unknown>;
  /** Why it stopped. */
  reason?: string;
}

export const PROVIDERS = ['first', 'second', 'third'];
export const TRIES = 3;
export const RETRY_DELAY_MS = 20;
export const RETRY_MAX_DELAY_MS = 200;
export const BUDGET_USD = 1;
export const USD_PER_MILLION = { input: 3, output: 15 };
export const CONCURRENCY = 32;
export const LEFT_OUT_STEP = 'reference-data';
export const TOPIC = 'arithmetic';
export const SCHEMA = {
  type: 'object',
  required: ['value'],
  properties: { value: { type: 'integer' }, confidence: { type: 'number' } },
};

/** The roles of the steps that the fault does not pick out. All the others are plain functions. */
const BYSTANDERS: Step['role'][] = ['model', 'model', 'model', 'write', 'write'];

export function promptOf(id: string, needs: string, items: string): string {
  return `Work out the value of this step.\nStep: ${id}\nInputs: ${needs}\nItems: ${items}`;
}

export function planTrial(tasks: Task[], fault: Fault, seed: string): Trial {
  const order = shuffled(tasks, seed);
  const consumed = new Set(tasks.flatMap(({ parents }) => parents));
  const site =
    order.find(({ id, parents }) => parents.length > 0 && consumed.has(id)) ?? order.find(({ id }) => consumed.has(id));
  if (!site) throw new Error('A graph needs at least one edge.');
  const [consumer, sibling] = order.filter(({ parents }) => parents.includes(site.id)) as [Task, Task?];
  const roles = new Map<string, Step['role']>([
    [site.id, fault.site],
    [consumer.id, 'tool'],
  ]);
  // A write beside the consumer can act on a wrong value before anyone has noticed.
  if (sibling) roles.set(sibling.id, 'write');
  const others = order.filter(({ id }) => !roles.has(id));
  for (const [index, { id }] of others.slice(0, BYSTANDERS.length).entries())
    roles.set(id, BYSTANDERS[index] ?? 'compute');

  // Where the site has no parent, the edge that is left out is the one to its consumer.
  const victim = fault.lacks === 'edge' && site.parents.length === 0 ? consumer : site;
  const edge = victim.parents[Math.floor(chance(seed, 'edge') * victim.parents.length)];
  const lacked = fault.lacks && { edge, step: LEFT_OUT_STEP, consumer: consumer.id }[fault.lacks];
  const steps = tasks.map(({ id, parents }): Step => {
    const role = roles.get(id) ?? 'compute';
    const isSite = id === victim.id;
    return {
      id,
      parents,
      role,
      needs: parents.filter((parent) => !isSite || parent !== lacked),
      isChecked: role === 'model' && !(isSite && fault.noticedBy),
      hasAlternative: isSite && fault.hasAlternative === true,
    };
  });
  return {
    seed,
    fault,
    steps: new Map(steps.map((step) => [step.id, step])),
    site: victim.id,
    consumer: consumer.id,
    lacked,
  };
}
