import {
  copyValue,
  type Job,
  type Json,
  type JsonObject,
  merged,
  ReweaveError,
  stringifyJson,
  type Workflow,
} from '@reweave/engine';
import { readSecret, secretFault } from '../settings/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { sha256 } from '../store/chain.ts';
import { secretsReadBy } from '../templates/reads.ts';
import { renderJson, type Scope } from '../templates/render.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { makeLazy } from '../values/large-value.ts';
import { withDefaults } from '../values/schema/defaults.ts';
import { cutPiece } from './cut.ts';
import type { RunScope } from './performer.ts';
import type { Context, Place, Purpose } from './step.ts';

export function digestOf(...parts: unknown[]): string {
  return sha256(stringifyJson(parts));
}

export function idempotencyKeyOf(runId: string, job: Job, purpose: Purpose): string {
  return digestOf(job.keyRunId ?? runId, job.key, purpose).slice(0, 32);
}

/** The file that a job's node is written in. */
export function fileOf({ workflow }: RunScope, { file }: Pick<Job, 'file'>): Workflow {
  return (file === undefined ? undefined : workflow.files?.[file]) ?? workflow;
}

export function scopeOf(
  names: Scope['names'],
  run: RunScope,
  settings: Settings,
  job: Pick<Job, 'file' | 'now' | 'skipped'> = {},
): Scope {
  const { workflow } = run;
  const secret = (name: string): string => {
    if (!secretsReadBy(workflow).has(name))
      throw new ReweaveError(
        'FORBIDDEN',
        `The workflow does not name the secret ${name}, so a repair may not read it.`,
      );
    const fault = secretFault(name, settings.env);
    if (fault) throw new ReweaveError('BAD_USER_INPUT', fault);
    return readSecret(name, settings.env);
  };
  return {
    names: merged(names, { vars: fileOf(run, job).vars ?? {} }),
    limits: settings.limits,
    secret,
    now: job.now,
    skipped: job.skipped,
  };
}

/** The context of a job, with `with` rendered. `over` adds to it or replaces parts of it first. */
export function contextOf(
  job: Job,
  purpose: Purpose,
  run: RunScope,
  settings: Settings,
  over: Partial<Context> = {},
): Context {
  const { node } = job;
  const context: Context = {
    runId: run.runId,
    nodeId: job.draft ? (node.standsFor ?? node.id) : node.id,
    input: null,
    needs: job.needs,
    with: {},
    attempt: job.attempt,
    idempotencyKey: idempotencyKeyOf(run.runId, job, purpose),
    draft: job.draft,
    feedback: job.feedback ?? null,
    ...placeOf(job),
  };
  copyValue(run, 'input', context);
  for (const key in over) copyValue(over, key, context);
  if (job.parts) context.parts = job.parts;
  if (node.with || node.method.with) context.with = argumentsOf(job, scopeOf(context, run, settings, job));
  if (job.arguments) context.with = { ...job.arguments, ...context.with };
  if (node.method.input) context.with = withDefaults(node.method.input, context.with) as JsonObject;
  if (job.edits) context.with = { ...context.with, ...job.edits };
  for (const name in context.with) makeLazy(context.with, name);
  return context;
}

function argumentsOf({ node }: Job, scope: Scope): JsonObject {
  const rendered = renderJson({ ...node.method.with, ...node.with }, scope) as JsonObject;
  if (node.role?.type !== 'part' || node.split === undefined) return rendered;
  return { ...rendered, [node.split]: cutPiece(rendered[node.split] as Json, node.role.cuts) };
}

/** Adds what code sees beyond its own arguments to an action's description, as that is a part of what a person approves. */
export function withGiven(described: JsonObject, context: Context): JsonObject {
  const { needs, parts } = context;
  return Object.assign(copyValue(context, 'input', described), { needs }, parts && { parts }, placeOf(context));
}

/** What an item or a round has, and nothing else does. */
function placeOf({ item, index, round, previous }: Place): Place & JsonObject {
  return withoutAbsent({ item, index, round, previous }) as Place & JsonObject;
}
