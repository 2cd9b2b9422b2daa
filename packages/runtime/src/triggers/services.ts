import { basename } from 'node:path';
import type { Json, Trigger, Workflow } from '@reweave/engine';
import { scopeOf } from '../actions/context.ts';
import { clip, messageOf } from '../files/wording.ts';
import type { Clock } from '../run/clock.ts';
import type { Runs, StartOptions } from '../run/runs.ts';
import type { Settings } from '../settings/settings.ts';
import type { Store } from '../store/index.ts';
import type { Scope } from '../templates/render.ts';
import { redactorFor } from '../values/redactor.ts';
import type { Catalog } from '../workflows/index.ts';
import { triggerId } from './state.ts';

const LONGEST_MESSAGE = 500;

/** What one tenant's triggers need. */
export interface TriggerServices {
  tenant: string;
  store: Store;
  settings: Settings;
  runs: Pick<Runs, 'start'>;
  catalog: Catalog;
  clock: Pick<Clock, 'now'>;
}

/** A trigger in its workflow. */
export interface Declared<T extends Trigger = Trigger> {
  id: string;
  file: string;
  workflow: Workflow;
  trigger: T;
}

/** The triggers of every workflow that has a valid version, of all tenants. */
export function triggersIn(catalog: Catalog): Declared[] {
  return catalog.list().flatMap(({ workflow, file }) => {
    if (!workflow?.triggers) return [];
    return workflow.triggers.map((trigger) => ({
      id: triggerId(workflow.name, trigger.name),
      file: basename(file),
      workflow,
      trigger,
    }));
  });
}

export function triggersOf<Type extends Trigger['type']>(
  { catalog, tenant }: Pick<TriggerServices, 'catalog' | 'tenant'>,
  type?: Type,
): Declared<Extract<Trigger, { type: Type }>>[] {
  const isWanted = ({ trigger }: Declared): boolean =>
    trigger.tenant === tenant && trigger.type === (type ?? trigger.type);
  return triggersIn(catalog).filter(isWanted) as Declared<Extract<Trigger, { type: Type }>>[];
}

export function scopeFor({ settings }: TriggerServices, workflow: Workflow, names: Record<string, Json>): Scope {
  return scopeOf(names, { runId: '', workflow, input: null }, settings);
}

/** Gives the run that has the key, whatever its input: a template may give another each time. */
export async function startOnce(
  { runs, store }: TriggerServices,
  workflow: Workflow,
  options: StartOptions,
): Promise<string> {
  const { idempotencyKey: key } = options;
  return runs.start(workflow, options).catch(async (error) => {
    return (key && (await store.ledger.findByKey(workflow.name, key))) || Promise.reject(error);
  });
}

/** An error as it may be stored and shown. */
export function causeOf({ settings }: TriggerServices, workflow: Workflow | undefined, error: unknown): string {
  return clip(redactorFor(workflow, settings).text(messageOf(error)), LONGEST_MESSAGE);
}
