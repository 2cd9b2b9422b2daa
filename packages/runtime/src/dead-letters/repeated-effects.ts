import type { Effect, EffectStatus, Forecast, Instance } from '@reweave/engine';
import type { Store } from '../store/index.ts';
import type { LineageRun } from '../store/lineage.ts';

/** The side effects that a replay or a rerun would repeat without asking anyone. */
export interface RepeatedEffects {
  /** A sentence for each. */
  warnings: string[];
  /** The steps among them that may or may not have had their side effect. */
  unknownOutcomes: string[];
}

const WHAT_HAPPENED: Partial<Record<EffectStatus, string>> = {
  RUNNING: 'may or may not have had its side effect',
  UNKNOWN: 'may or may not have had its side effect',
  DONE: 'had a side effect that was not undone',
  STUCK: 'had a side effect whose undo keeps failing',
};

const isUnknown = ({ status }: Effect): boolean => status === 'UNKNOWN' || status === 'RUNNING';

function repeatedIn(nodes: Instance[], forecast: Map<string, Forecast>): Effect[] {
  const byId = new Map(nodes.map((node) => [node.spec.id, node]));
  const forecastOf = (id: string): Forecast | undefined => {
    const around = byId.get(id)?.spec.role?.of ?? byId.get(id)?.parent;
    return around ? forecastOf(around) : forecast.get(id);
  };
  return nodes.flatMap(({ spec, phase, effects = [] }) => {
    // A finished item or inner step is reused, or else it asks, whatever becomes of the node around it.
    const owner = byId.get(spec.role?.of ?? spec.id);
    if (owner?.parent && owner.phase.type === 'Done') return [];
    const expected = forecastOf(spec.id);
    // Inside a node that asks for approval, only the steps that are known to have taken effect ask.
    const isRepeated = (effect: Effect): boolean =>
      expected === 'run' || (expected === 'ask' && isUnknown(effect) && phase.type !== 'Done');
    return effects.filter((effect) => WHAT_HAPPENED[effect.status] && !effect.method.idempotent && isRepeated(effect));
  });
}

/** Looks through every run that has tried the work. `forecast` is that of the next one. */
export async function repeatedEffects(
  { ledger }: Store,
  lineage: LineageRun[],
  forecast: Map<string, Forecast>,
): Promise<RepeatedEffects> {
  const warnings: string[] = [];
  const unknown = new Set<string>();
  for (const { id: runId } of lineage) {
    for (const effect of repeatedIn((await ledger.read(runId))?.nodes ?? [], forecast)) {
      warnings.push(
        `\`${effect.nodeId}\` ${WHAT_HAPPENED[effect.status]} in run ${runId}, and will run again, under its old idempotency key if its work is unchanged.`,
      );
      if (isUnknown(effect)) unknown.add(effect.nodeId);
    }
  }
  return { warnings, unknownOutcomes: [...unknown] };
}
