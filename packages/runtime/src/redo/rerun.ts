// A rerun joins the line of its run's replays, at the end, so that it knows of every side effect that the work has had.

import { isDeepStrictEqual } from 'node:util';
import {
  definitionIdOf,
  type Forecast,
  isFinished,
  ownerIdOf,
  type Prior,
  planReplay,
  priorsForRerun,
  ReweaveError,
  type RunState,
  type Workflow,
  withLaterEffects,
} from '@reweave/engine';
import { nodesByForecast, soundState } from '../dead-letters/plan.ts';
import { type RepeatedEffects, repeatedEffects } from '../dead-letters/repeated-effects.ts';
import { quote, suggest } from '../files/wording.ts';
import { audit } from '../store/audit.ts';
import { type LineageRun, lineageOf, replayKey } from '../store/lineage.ts';
import { currentWorkflow } from '../workflows/current.ts';
import { acceptStoredInput } from '../workflows/input.ts';
import { writtenSteps } from '../workflows/written-steps.ts';
import { hasChanged } from './file-change.ts';
import type { RedoServices } from './services.ts';

export interface RerunRequest {
  runId: string;
  /** A node of the current file, or one item or round of it. */
  from: string;
  /** Whom the audit trail credits. */
  by?: string;
}

export interface RerunPreview extends RepeatedEffects {
  reused: string[];
  rerun: string[];
  /** Nodes whose side effects stand, which run again only if a person approves. */
  awaitsApproval: string[];
  definitionChanged: boolean;
}

interface Plan {
  state: RunState;
  workflow: Workflow;
  /** The runs that have tried the same work, and the id of the latest. */
  line: LineageRun[];
  lastId: string;
  prior: Prior[];
  forecast: Map<string, Forecast>;
}

function checkNode({ nodes, head }: RunState, workflow: Workflow, from: string): void {
  const ids = [...writtenSteps(workflow)].map(({ id }) => id);
  if (from !== ownerIdOf(from))
    throw new ReweaveError('BAD_USER_INPUT', `${quote(from)} is a helper. Run again from ${quote(ownerIdOf(from))}.`);
  const node = nodes.get(from);
  // A tool call is in no file, and its agent is.
  const written = definitionIdOf(node?.origin === 'toolCall' ? (node.parent as string) : from);
  if (!ids.includes(written))
    throw new ReweaveError('NOT_FOUND', `${workflow.name} has no node ${quote(from)}.${suggest(from, ids)}`);
  if (from !== definitionIdOf(from) && !nodes.has(from))
    throw new ReweaveError('NOT_FOUND', `Run ${head.id} has no item or round ${quote(from)}.`);
}

async function planRerun({ store, settings, runs }: RedoServices, { runId, from }: RerunRequest): Promise<Plan> {
  const state = await soundState(store, runId);
  const line = await lineageOf(store.database, runId);
  const unfinished = line.find(({ status }) => !isFinished(status));
  if (unfinished) {
    const which = unfinished.id === runId ? `Run ${runId}` : `Run ${unfinished.id} does the same work, and`;
    throw new ReweaveError('CONFLICT', `${which} has not ended. Let it end, or cancel it, and then run it again.`);
  }
  const workflow = await currentWorkflow(state.workflow, settings);
  checkNode(state, workflow, from);
  const { input } = state;
  await acceptStoredInput(workflow, input, settings);
  const after = runs.renderer({ runId, workflow, input });
  const planFrom = (run: RunState, revise?: (priors: Prior[]) => Prior[]): Pick<Plan, 'prior' | 'forecast'> => {
    const before = runs.renderer({ runId: run.head.id, workflow: run.workflow, input: run.input });
    return planReplay({ state: run, before, workflow, after }, input, revise);
  };
  const lastId = line.at(-1)?.id ?? runId;
  const later = lastId === runId ? [] : planFrom(await soundState(store, lastId)).prior;
  const plan = planFrom(state, (priors) => priorsForRerun(workflow, withLaterEffects(priors, later), from));
  return { state, workflow, line, lastId, ...plan };
}

/** What `rerun` would do with each of the workflow's own nodes. */
export async function previewRerun(services: RedoServices, request: RerunRequest): Promise<RerunPreview> {
  const { state, workflow, line, forecast } = await planRerun(services, request);
  return {
    ...nodesByForecast(forecast),
    definitionChanged: hasChanged(state.workflow, workflow),
    ...(await repeatedEffects(services.store, line, forecast)),
  };
}

/** Starts a new run on the current file, which reuses what lies upstream of the node, and gives its id. */
export async function rerun(services: RedoServices, request: RerunRequest): Promise<string> {
  const { state, workflow, lastId, prior } = await planRerun(services, request);
  const origin = { of: request.runId, from: request.from };
  const id = await services.runs.start(workflow, {
    input: state.input,
    idempotencyKey: replayKey(lastId),
    startedBy: request.by,
    replay: { of: lastId, prior, rerun: origin },
  });
  if (!isDeepStrictEqual((await services.store.ledger.read(id))?.head.rerun, origin))
    throw new ReweaveError('CONFLICT', `Run ${id} has just been started on the same work. Look at it first.`);
  const details = { workflow: workflow.name, nodeId: request.from };
  if (request.by !== undefined) await audit(services.store, { by: request.by, action: 'rerun', subject: id, details });
  return id;
}
