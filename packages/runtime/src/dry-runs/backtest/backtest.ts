// Runs an edited workflow on the inputs of its last finished runs, and says what would be different.
import { statSync } from 'node:fs';
import {
  definitionOf,
  type Json,
  type Prior,
  planReplay,
  ReweaveError,
  type RunState,
  type Workflow,
} from '@reweave/engine';
import type { Logger } from 'pino';
import { codeStamp } from '../../actions/code-stamp.ts';
import { fileOf } from '../../actions/context.ts';
import { moduleStamp } from '../../actions/module-stamp.ts';
import { soundState } from '../../dead-letters/plan.ts';
import type { Settings } from '../../settings/index.ts';
import { Files, isUnavailable, type Store } from '../../store/index.ts';
import { lastFinishedRuns } from '../../store/past-runs.ts';
import { filesIn } from '../../values/file-values.ts';
import { acceptStoredInput } from '../../workflows/input.ts';
import { dryRun } from '../dry-run.ts';
import { type Sandbox, withSandbox } from '../sandbox.ts';
import { type Comparison, compare, suppliedIn } from './compare.ts';
import { estimateRun, type RunEstimate } from './estimate.ts';
import { Recording } from './recording.ts';

const MOST_BACKTEST_RUNS = 1000;

export interface BacktestRequest {
  workflow: Workflow;
  last: number;
  budgetUsd?: number;
}

export interface BacktestServices {
  store: Store;
  settings: Settings;
  log: Logger;
}

export interface BacktestEstimate {
  runs: number;
  costUsd: number;
  unpricedModels: string[];
  programs: string[];
}

export interface BacktestResult extends Comparison {
  runId: string;
  title: string | null;
  costUsd: number;
}

export interface BacktestReport {
  runs: number;
  same: number;
  changed: number;
  failed: number;
  /** Those that the budget, or an interruption, left untried. They are not among `runs`. */
  notRun: number;
  costUsd: number;
  costKnown: boolean;
  estimate: BacktestEstimate;
  /** Newest first. */
  results: BacktestResult[];
}

interface Plan {
  recording: Recording;
  input: Json;
  prior: Prior[];
  estimate: RunEstimate;
}

/** An output that a person supplied has no stamp of any code, so the files' own times say whether theirs was edited. */
function markEditedCode(recorded: RunState): void {
  const { head, workflow, input } = recorded;
  for (const node of [...suppliedIn(recorded)].flatMap((id) => recorded.nodes.get(id) ?? [])) {
    const { written, file } = definitionOf(recorded, node.spec.id);
    codeStamp(written.method.action, fileOf({ runId: head.id, workflow, input }, { file }).directory, (module) => {
      if ((statSync(module, { throwIfNoEntry: false })?.mtimeMs ?? 0) > head.startedAt) node.code ??= 'earlier';
      return moduleStamp(module);
    });
  }
}

/** Gives the refusal, if the run cannot be tried on this workflow at all. */
async function planFor(
  store: Store,
  sandbox: Sandbox,
  workflow: Workflow,
  runId: string,
): Promise<Plan | ReweaveError> {
  try {
    const recorded = await soundState(store, runId);
    markEditedCode(recorded);
    const input = await acceptStoredInput(workflow, recorded.input, sandbox.settings);
    const { performer } = sandbox.servicesWith();
    const before = performer.renderer({ runId, workflow: recorded.workflow, input: recorded.input });
    const after = performer.renderer({ runId, workflow, input });
    const { prior, forecast } = planReplay({ state: recorded, before, workflow, after }, input);
    const recording = new Recording(recorded, before, after);
    return { recording, input, prior, estimate: estimateRun(recorded, workflow, forecast) };
  } catch (error) {
    if (error instanceof ReweaveError && !isUnavailable(error)) return error;
    throw error;
  }
}

function checkRequest({ last, budgetUsd = 0 }: BacktestRequest): void {
  if (!Number.isInteger(last) || last < 1 || last > MOST_BACKTEST_RUNS)
    throw new ReweaveError('BAD_USER_INPUT', `A backtest takes from 1 to ${MOST_BACKTEST_RUNS} runs, not ${last}.`);
  if (!(budgetUsd >= 0)) throw new ReweaveError('BAD_USER_INPUT', 'The budget must be 0 or more dollars.');
}

/** Runs are read one at a time, here and again when they are tried, so that many large ones take no more memory than one. */
async function estimateAll(
  store: Store,
  sandbox: Sandbox,
  workflow: Workflow,
  ids: string[],
): Promise<BacktestEstimate> {
  const estimates: RunEstimate[] = [];
  for (const id of ids) {
    const plan = await planFor(store, sandbox, workflow, id);
    if (!(plan instanceof ReweaveError)) estimates.push(plan.estimate);
  }
  return {
    runs: ids.length,
    costUsd: estimates.reduce((sum, { usd }) => sum + usd, 0),
    unpricedModels: [...new Set(estimates.flatMap(({ unpriced }) => unpriced))],
    programs: [...new Set(estimates.flatMap(({ programs }) => programs))],
  };
}

export async function estimateBacktest(
  { store, settings, log }: BacktestServices,
  request: BacktestRequest,
): Promise<BacktestEstimate> {
  checkRequest(request);
  const ids = await lastFinishedRuns(store.database, request.workflow.name, request.last);
  return withSandbox(settings, log, (sandbox) => estimateAll(store, sandbox, request.workflow, ids));
}

async function copyFiles(from: Files, to: Files, { head, input, nodes }: RunState): Promise<void> {
  const claims = filesIn([input, [...nodes.values()].map(({ output }) => output)]);
  for (const file of await from.findEach(head.id, claims))
    if (file) await to.put(head.id, await from.read(head.id, file), file);
}

/** Under a limit in dollars, no repair may turn to a model that cannot be charged. */
function within(workflow: Workflow, leftUsd: number): Workflow {
  const { budget, policy } = workflow;
  if (leftUsd >= (budget.usd ?? Infinity)) return workflow;
  const models = policy.models.filter(({ usdPerMillion }) => usdPerMillion);
  return { ...workflow, budget: { ...budget, usd: leftUsd }, policy: { ...policy, models } };
}

/** `onEstimate` is called before anything is run. The store is only read. */
export async function backtest(
  { store, settings, log }: BacktestServices,
  request: BacktestRequest,
  { signal, onEstimate }: { signal: AbortSignal; onEstimate?(estimate: BacktestEstimate): void },
): Promise<BacktestReport> {
  checkRequest(request);
  const { workflow, last, budgetUsd = Infinity } = request;
  const ids = await lastFinishedRuns(store.database, workflow.name, last);
  return withSandbox(settings, log, async (sandbox) => {
    const estimate = await estimateAll(store, sandbox, workflow, ids);
    onEstimate?.(estimate);
    const [unpriced] = estimate.unpricedModels;
    if (unpriced !== undefined && budgetUsd < Infinity)
      throw new ReweaveError(
        'BAD_USER_INPUT',
        `A budget needs the price of ${unpriced}. Give its usdPerMillion under models in reweave.yaml.`,
      );

    const results: BacktestResult[] = [];
    let [costUsd, costKnown] = [0, true];
    for (const runId of ids) {
      const plan = await planFor(store, sandbox, workflow, runId);
      if (plan instanceof ReweaveError) {
        results.push({
          runId,
          title: null,
          costUsd: 0,
          outcome: 'FAILED',
          failure: plan.message,
          differences: [],
          notes: [],
        });
        continue;
      }
      const { recording, input, prior } = plan;
      const leftUsd = Math.max(budgetUsd - costUsd, 0);
      if (plan.estimate.usd > leftUsd || signal.aborted) break;
      await copyFiles(new Files(store.database, settings.limits), sandbox.files, recording.recorded);
      const limited = within(workflow, leftUsd);
      const start = { id: runId, workflow: limited, input, prior };
      const state = await dryRun(sandbox.servicesWith(), start, recording, signal);
      const { spent, unpriced: isUnpriced } = state.head;
      costUsd += spent.usd;
      costKnown &&= !isUnpriced;
      if (signal.aborted || (limited !== workflow && state.index.budgetEscalationId)) break;
      const title = recording.recorded.head.title ?? null;
      results.push({ runId, title, costUsd: spent.usd, ...compare(state, recording) });
    }
    const countOf = (wanted: Comparison['outcome']): number =>
      results.filter(({ outcome }) => outcome === wanted).length;
    const counts = { same: countOf('SAME'), changed: countOf('CHANGED'), failed: countOf('FAILED') };
    return {
      runs: results.length,
      ...counts,
      notRun: ids.length - results.length,
      costUsd,
      costKnown,
      estimate,
      results,
    };
  });
}
