import {
  type Forecast,
  isFinished,
  type Json,
  type Prior,
  planReplay,
  ReweaveError,
  type RunRecords,
  type RunState,
  type Workflow,
} from '@reweave/engine';
import type { Store } from '../store/index.ts';
import type { Letter } from '../store/letters-to-replay.ts';
import { type LineageRun, lineageOf } from '../store/lineage.ts';
import { keepHidden } from '../values/references.ts';
import type { ReplayServices } from './services.ts';

export type ReplayStep =
  | { type: 'skip'; reason: string }
  /** The letter's fate is that of a run that is there already. */
  | { type: 'follow'; runId: string }
  | { type: 'compensate'; runId: string; lineage: LineageRun[] }
  | { type: 'run'; runId: string; lineage: LineageRun[] };

export interface NewRun {
  /** Of the run that it replays. */
  state: RunState;
  workflow: Workflow;
  input: Json;
  prior: Prior[];
  forecast: Map<string, Forecast>;
}

function skip(reason: string): ReplayStep {
  return { type: 'skip', reason };
}

/** What a replay that was asked for at that time does about a letter. */
export async function stepFor({ database }: Store, letter: Letter | null, askedAt: number): Promise<ReplayStep> {
  if (!letter || letter.recovered) return skip('It is already recovered.');
  if (letter.dismissedAt !== null) return skip('It was dismissed.');
  if (!letter.retryable || !letter.runId) return skip('A replay cannot recover it.');
  const lineage = await lineageOf(database, letter.runId);
  const [own, last] = [lineage.find(({ id }) => id === letter.runId), lineage.at(-1)];
  if (!own || !last) return skip('Its run is gone.');
  if (letter.category === 'COMPENSATION') return { type: 'compensate', runId: own.id, lineage };
  if (last === own) {
    if (own.status === 'COMPLETED') return skip('Its run completed.');
    if (own.status !== 'COMPENSATING' && !isFinished(own.status)) return skip('Its run has not ended.');
  } else if (last.status === 'COMPLETED' || (last.finishedAt ?? Number.POSITIVE_INFINITY) > askedAt) {
    return { type: 'follow', runId: last.id };
  }
  return { type: 'run', runId: last.id, lineage };
}

/** Refuses a run of which it cannot be told what it did. */
export async function soundState(store: Store, runId: string): Promise<RunState> {
  const { state, strategy, damage } = await store.ledger.load(runId);
  // An abort writes sound rows over the damaged ones, so afterwards only its letter tells that something was lost.
  if (strategy === 'ABORT' || [...state.deadLetters.values()].some(({ context }) => context.strategy === 'ABORT')) {
    throw new ReweaveError(
      'CONFLICT',
      `Run ${runId} is too damaged to tell what it did, so start a new one.${damage ? ` ${damage}` : ''}`,
    );
  }
  return state;
}

export async function planRun(
  { store, workflows, runs }: ReplayServices,
  runId: string,
  newInput?: Json,
): Promise<NewRun> {
  const state = await soundState(store, runId);
  const workflow = await workflows.of(state.workflow);
  const input = newInput === undefined ? state.input : keepHidden(newInput, state.input);
  const before = runs.renderer({ runId, workflow: state.workflow, input: state.input });
  const after = runs.renderer({ runId, workflow, input });
  return { state, workflow, input, ...planReplay({ state, before, workflow, after }, input) };
}

export function nodesByForecast(
  forecast: Map<string, Forecast>,
): Record<'reused' | 'rerun' | 'awaitsApproval', string[]> {
  const nodesThat = (wanted: Forecast): string[] => [...forecast.keys()].filter((id) => forecast.get(id) === wanted);
  return { reused: nodesThat('reuse'), rerun: nodesThat('run'), awaitsApproval: nodesThat('ask') };
}

export function stuckNodes({ nodes }: Pick<RunRecords, 'nodes'>): string[] {
  return nodes.filter(({ effects }) => effects?.some(({ status }) => status === 'STUCK')).map(({ spec }) => spec.id);
}
