import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Json, type NodeSpec, parseJson, ReweaveError, stringifyJson, type Workflow } from '@reweave/engine';
import { codeStamp } from '../actions/code-stamp.ts';
import { sha256 } from '../store/chain.ts';
import { isUnavailable } from '../store/index.ts';
import type { Letter } from '../store/letters-to-replay.ts';
import { acceptStoredInput } from '../workflows/input.ts';
import { acceptNewInput, hiddenInput } from './new-input.ts';
import { nodesByForecast, planRun, type ReplayStep, stepFor, stuckNodes } from './plan.ts';
import { repeatedEffects } from './repeated-effects.ts';
import { type ReplayRequest, rateOf, selectLetters } from './request.ts';
import type { ReplayServices } from './services.ts';

const LISTED = 200;

export interface PreviewItem {
  letterId: string;
  runId?: string;
  workflow?: string;
  action: 'RUN' | 'COMPENSATE' | 'SKIP';
  /** Why it starts nothing of its own. */
  reason?: string;
  /** Nodes whose results stand. */
  reused: string[];
  /** Nodes that run, or whose undo does. */
  rerun: string[];
  /** Nodes whose side effects stand, which run again only if their work has changed and a person approves. */
  awaitsApproval: string[];
  /** The side effects that it may repeat, in sentences. */
  warnings: string[];
  /** One of those may or may not have happened the first time. */
  unknownOutcome: boolean;
  /** The workflow's file is no longer what the run started with. */
  definitionChanged: boolean;
  /** A digest of the run that it starts, or else its action. */
  plan: string;
}

export interface ReplayPreview {
  total: number;
  replayable: number;
  skipped: number;
  /** How many of all the letters may repeat a side effect of unknown outcome. */
  unknownOutcomes: number;
  /** The first 200. */
  items: PreviewItem[];
  /** A digest of the letters and of what is planned for each. */
  plan: string;
}

/** The stamps of the code that its steps would run now. */
function codeOf(workflow: Workflow): string[] {
  const among = (nodes: NodeSpec[], directory: string): string[] =>
    nodes.flatMap(({ method, inner = [] }) =>
      [codeStamp(method.action, directory) ?? [], among(inner, directory)].flat(),
    );
  return [workflow, ...Object.values(workflow.files ?? {})].flatMap(({ nodes, directory }) => among(nodes, directory));
}

async function detailsOf(services: ReplayServices, step: ReplayStep, newInput?: Json): Promise<Partial<PreviewItem>> {
  if (step.type === 'skip') return { action: 'SKIP', reason: step.reason };
  if (step.type === 'follow') return { action: 'SKIP', reason: `Run ${step.runId} already replays it.` };
  if (step.type === 'compensate') {
    const last = step.lineage.at(-1)?.id;
    return {
      action: 'COMPENSATE',
      rerun: stuckNodes((await services.store.ledger.read(step.runId)) ?? { nodes: [] }),
      warnings:
        last === step.runId
          ? []
          : [`Run ${last} has replayed this work since, and the undo may take back what it did.`],
    };
  }
  const { state, workflow, input, forecast } = await planRun(services, step.runId, newInput);
  await acceptStoredInput(workflow, input, services.settings);
  const { warnings, unknownOutcomes } = await repeatedEffects(services.store, step.lineage, forecast);
  return {
    plan: sha256(stringifyJson([step.runId, workflow, input, [...forecast], warnings, codeOf(workflow)])),
    ...nodesByForecast(forecast),
    definitionChanged: !isDeepStrictEqual(parseJson(stringifyJson(workflow)), state.workflow),
    warnings,
    unknownOutcome: unknownOutcomes.length > 0,
  };
}

export async function itemOf(
  services: ReplayServices,
  letter: Letter,
  step: ReplayStep,
  input?: Json,
): Promise<PreviewItem> {
  const details = await detailsOf(services, step, input).catch((error) => {
    if (!(error instanceof ReweaveError) || isUnavailable(error)) throw error;
    return { action: 'SKIP' as const, reason: error.message };
  });
  const links = { letterId: letter.id, runId: letter.runId ?? undefined, workflow: letter.workflow ?? undefined };
  const lists = { reused: [], rerun: [], awaitsApproval: [], warnings: [] };
  return {
    ...links,
    action: 'RUN',
    plan: details.action ?? '',
    ...lists,
    unknownOutcome: false,
    definitionChanged: false,
    ...details,
  };
}

/** What a replay would do now with each of these letters. */
export async function* itemsOf(services: ReplayServices, letters: Letter[], input?: Json): AsyncGenerator<PreviewItem> {
  for (const letter of letters) {
    yield itemOf(services, letter, await stepFor(services.store, letter, Date.now()), input);
    await nextTurn();
  }
}

/** Takes each letter's plan, by its id. */
export function digestOfPlans(plans: Map<string, string>): string {
  return sha256(stringifyJson([...plans]));
}

/** An input that a workflow refuses is planned with all the same, so that each letter says why it would be skipped. */
async function inputToPlan(
  services: ReplayServices,
  letters: Letter[],
  { input }: ReplayRequest,
): Promise<Json | undefined> {
  return input === undefined
    ? undefined
    : acceptNewInput(services, letters, input).catch(() => hiddenInput(services, input));
}

/** What `replay` would do now. It changes nothing. */
export async function preview(services: ReplayServices, request: ReplayRequest): Promise<ReplayPreview> {
  rateOf(request);
  services.workflows.forgetBefore(Infinity);
  const letters = await selectLetters(services.store, request);
  const counts = { total: letters.length, replayable: 0, skipped: 0, unknownOutcomes: 0 };
  const items: PreviewItem[] = [];
  const plans = new Map<string, string>();
  for await (const item of itemsOf(services, letters, await inputToPlan(services, letters, request))) {
    counts[item.action === 'SKIP' ? 'skipped' : 'replayable']++;
    if (item.unknownOutcome) counts.unknownOutcomes++;
    if (items.length < LISTED) items.push(item);
    plans.set(item.letterId, item.plan);
  }
  return { ...counts, items, plan: digestOfPlans(plans) };
}
