import {
  answeringModel,
  type BreakerState,
  breakersOf,
  type Circumstances,
  type CommandOf,
  confidenceOf,
  definitionIdOf,
  type Instance,
  isConfident,
  type Job,
  type Json,
  type Lesson,
  lessonsFrom,
  modelBreakersOf,
  type NodeSpec,
  type PathStates,
  type RunState,
  stringifyJson,
  subjectsAround,
  type Traffic,
} from '@reweave/engine';
import type { Breakers } from '../breakers/breakers.ts';
import { worstTraffic } from '../store/breaker-traffic.ts';
import type { Sql } from '../store/database.ts';
import { accuracyOf, fixesFor, pastOutcomes } from '../store/history.ts';
import { isUnavailable, type Observation } from '../store/index.ts';
import { trialResults } from '../store/trials.ts';
import { fieldParts, hashOfParts, type JsonPart, jsonParts } from '../values/large-json.ts';
import type { RunServices } from './services.ts';

// What other runs have to say about a node, and what this run adds to that.

const RECENT_MS = 15 * 60_000;
const WORST_FIRST: BreakerState[] = ['OPEN', 'HALF_OPEN', 'CLOSED'];

function subjectOf({ workflow }: RunState, { id, method }: NodeSpec): string {
  return method.skill ?? `${workflow.name}/${definitionIdOf(id)}`;
}

/** The JSON of a list of what the job was given. */
function inputParts(state: RunState, job: Job): JsonPart[] {
  if (job.arguments) return jsonParts([job.arguments]);
  if (job.item !== undefined) return jsonParts([job.item, job.node.with]);
  const input = fieldParts((job.input ?? null) === null ? state : job, 'input', 0);
  const rest = [job.node.with, ...(job.round ? [job.previous] : [])];
  return ['[', ...input, ',', ...jsonParts(job.needs, 1), ',', stringifyJson(rest).slice(1)];
}

export function observationOf(
  state: RunState,
  { job, output, scores, model, wrong }: CommandOf<'observe'>,
  at: number,
): Observation {
  return {
    nodeId: job.node.id,
    generation: job.attempt,
    subject: subjectOf(state, job.node),
    model,
    at,
    confidence: confidenceOf(output),
    scores,
    inputHash: hashOfParts(inputParts(state, job)),
    outputHash: hashOfParts(jsonParts(output, 0)),
    wrong,
  };
}

/** The breakers of the node's first model, and of that model's provider. */
function modelBreakers(node: Instance): string[] {
  return modelBreakersOf(node)
    .slice(0, 2)
    .map(({ id }) => id);
}

export function pathStates(breakers: Breakers, state: RunState, node: Instance): PathStates {
  const worst = (...ids: (string | undefined)[]): BreakerState =>
    WORST_FIRST.find((candidate) => ids.some((id) => id && breakers.stateOf(id) === candidate)) ?? 'CLOSED';
  const path = breakersOf(state, node);
  return { node: worst(path.node?.id), skill: worst(path.skill?.id), model: worst(...modelBreakers(node)) };
}

/** That of whichever breaker on the node's route has had the most errors. */
async function trafficOf(sql: Sql, state: RunState, node: Instance, now: number): Promise<Traffic | undefined> {
  const [model = '', provider = ''] = modelBreakers(node);
  const skill = breakersOf(state, node).skill?.id ?? '';
  if (!model && !skill) return undefined;
  return worstTraffic(sql, [skill, model, provider], now - RECENT_MS);
}

const lessonsRead = new WeakMap<RunState, Map<string, Promise<Lesson[]>>>();

/** Each subject is read once while a process drives the run, however many of its items fail. */
async function lessonsFor(sql: Sql, state: RunState, node: Instance): Promise<Lesson[] | undefined> {
  const read = lessonsRead.get(state) ?? new Map<string, Promise<Lesson[]>>();
  lessonsRead.set(state, read);
  const lessons: Lesson[] = [];
  for (const subject of subjectsAround(state, node)) {
    const reading =
      read.get(subject) ?? trialResults(sql, subject, state.head.id).then((results) => lessonsFrom(subject, results));
    read.set(subject, reading);
    reading.catch(() => read.delete(subject));
    lessons.push(...(await reading));
  }
  return lessons.length > 0 ? lessons : undefined;
}

/** Looks up only what the engine could use for this result, so that a plain success costs no query. */
export async function circumstancesOf(
  { store: { database }, breakers, clock, log }: RunServices,
  state: RunState,
  node: Instance,
  { failed, output }: { failed: boolean; output?: Json },
): Promise<Circumstances> {
  const found: Circumstances = failed ? { breakers: pathStates(breakers, state, node) } : {};
  try {
    if (isConfident(output))
      found.accuracy = await accuracyOf(database, subjectOf(state, node.spec), answeringModel(node));
    if (failed) {
      found.history =
        node.climb?.circumstances.history ??
        (await pastOutcomes(database, state.workflow.name, state.head.id, node.spec.id));
      found.traffic = await trafficOf(database, state, node, clock.now());
      found.fixes = await fixesFor(database, state.workflow.name);
      found.lessons = await lessonsFor(database, state, node);
    }
  } catch (error) {
    // History only sharpens a diagnosis, and another run's damaged row must not stop this one.
    if (!isUnavailable(error)) log.warn({ runId: state.head.id }, `Earlier runs could not be read: ${error}`);
  }
  return found;
}
