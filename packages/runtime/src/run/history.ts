import {
  type Accuracy,
  answeringModel,
  type BreakerState,
  breakersOf,
  type Circumstances,
  CONFIDENT_ABOVE,
  type CommandOf,
  confidenceOf,
  definitionIdOf,
  type Instance,
  isConfident,
  type Json,
  type Lesson,
  lessonsFrom,
  modelBreakersOf,
  type NodeSpec,
  type PastOutcome,
  type PathStates,
  parseJson,
  type RememberedFix,
  type RunState,
  stringifyJson,
  subjectsAround,
  type Traffic,
} from '@reweave/engine';
import type { Breakers } from '../breakers/breakers.ts';
import { sha256 } from '../store/chain.ts';
import type { Sql } from '../store/database.ts';
import { isUnavailable, type Observation } from '../store/index.ts';
import { trialResults } from '../store/trials.ts';
import type { RunServices } from './services.ts';

// What other runs have to say about a node, and what this run adds to that.

const RECENT_MS = 15 * 60_000;
const WORST_FIRST: BreakerState[] = ['OPEN', 'HALF_OPEN', 'CLOSED'];

function subjectOf({ workflow }: RunState, { id, method }: NodeSpec): string {
  return method.skill ?? `${workflow.name}/${definitionIdOf(id)}`;
}

export function observationOf(
  state: RunState,
  { job, output, scores, model }: CommandOf<'observe'>,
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
    inputHash: sha256(
      stringifyJson(
        job.arguments
          ? [job.arguments]
          : job.item === undefined
            ? [job.input ?? state.input, job.needs, job.node.with, ...(job.round ? [job.previous] : [])]
            : [job.item, job.node.with],
      ),
    ),
    outputHash: sha256(stringifyJson(output)),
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
  const [worst] = await sql.query<Traffic>(
    `SELECT SUM("calls") AS "calls", SUM("errors") AS "errors" FROM "BreakerTraffic"
      WHERE "breakerId" IN ($1, $2, $3) AND "minute" > $4 GROUP BY "breakerId" ORDER BY 2 DESC LIMIT 1`,
    skill,
    model,
    provider,
    now - RECENT_MS,
  );
  return worst && { calls: Number(worst.calls), errors: Number(worst.errors) };
}

async function pastOutcomes(sql: Sql, { workflow, head }: RunState, nodeId: string): Promise<PastOutcome[]> {
  const rows = await sql.query<{ record: string }>(
    `SELECT "record" FROM "Node" WHERE "id" = $3 AND "status" NOT IN ('PENDING', 'RUNNING', 'VERIFYING') AND "runId" IN
      (SELECT "id" FROM "Run" WHERE "workflow" = $1 AND "id" < $2 ORDER BY "id" DESC LIMIT 10) ORDER BY "runId" DESC`,
    workflow.name,
    head.id,
    nodeId,
  );
  return rows.map(({ record }) => {
    const { climb, phase }: Instance = parseJson(record);
    if (!climb) return 'CLEAN';
    return phase.type === 'Done' ? 'HEALED' : 'FAILED';
  });
}

/** A model that takes over does not inherit the record of the one before it. */
async function accuracyOf(sql: Sql, subject: string, model = ''): Promise<Accuracy> {
  const rows = await sql.query<{ wrong: boolean | number }>(
    `SELECT "wrong" FROM "Observation" WHERE "subject" = $1 AND "confidence" > $2 AND COALESCE("model", $3) = $3
      ORDER BY "at" DESC LIMIT 20`,
    subject,
    CONFIDENT_ABOVE,
    model,
  );
  return { outputs: rows.length, wrong: rows.filter(({ wrong }) => wrong).length };
}

async function fixesFor(sql: Sql, workflow: string): Promise<RememberedFix[]> {
  const rows = await sql.query<{ record: string }>(
    'SELECT "record" FROM "RememberedFix" WHERE "workflow" = $1 AND "revokedAt" IS NULL ORDER BY "at" DESC LIMIT 100',
    workflow,
  );
  return rows.map(({ record }) => parseJson(record));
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
      found.history = node.climb?.circumstances.history ?? (await pastOutcomes(database, state, node.spec.id));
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
