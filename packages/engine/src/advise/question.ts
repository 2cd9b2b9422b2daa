import { z } from 'zod';
import { refuseInput } from '../model/errors.ts';
import { FAILURE_KINDS } from '../model/failure.ts';
import { findCycle } from '../model/traverse.ts';
import { named } from '../model/words.ts';
import type { Method, Workflow } from '../model/workflow.ts';

const MAX_NODES = 50_000;
const id = z.string().min(1).max(200);
const nodeId = id.regex(/^[^:/[\]]+$/, 'A node id may hold none of : / [ ]');
const scores = z.record(z.string(), z.number().min(0).max(1));

const work = {
  models: z.array(id).max(20).optional(),
  idempotent: z.boolean().optional(),
  undoable: z.boolean().optional(),
  pivot: z.boolean().optional(),
};

const failure = z.strictObject({
  kind: z.enum(FAILURE_KINDS),
  message: z.string().default(''),
  retryAfterMs: z.number().min(0).optional(),
  blockedOn: id.optional(),
  blame: id.optional(),
  topic: z.string().optional(),
});

const node = z.strictObject({
  id: nodeId,
  needs: z.array(id).default([]),
  ...work,
  alternatives: z.array(id).max(100).optional(),
  split: z.string().optional(),
  optional: z.boolean().optional(),
  commitment: z.enum(['committed', 'tentative', 'exploratory']).optional(),
  minScores: scores.optional(),
  confidence: z.number().min(0).max(1).optional(),
});

const questionSchema = z.strictObject({
  nodes: z.array(node).min(1).max(MAX_NODES),
  skills: z
    .array(z.strictObject({ name: id, topics: z.array(z.string()).default([]), ...work }))
    .max(1000)
    .default([]),
  models: z
    .array(z.strictObject({ id, family: z.string().optional(), tier: z.number().default(0) }))
    .max(100)
    .default([]),
  nodeId: id,
  failure: failure.optional(),
  scores: scores.optional(),
  earlierFailures: z.array(failure).max(30).default([]),
  history: z
    .array(z.enum(['CLEAN', 'HEALED', 'FAILED']))
    .max(100)
    .default([]),
});

/**
 * A failure in a graph that some other executor runs.
 * - `nodes` and `skills` say what a repair may rely on. One with `models` is an LLM step. `confidence` is that of a node's output.
 * - `failure`, or else `scores` that fall short of the node's `minScores`, say what went wrong at `nodeId`.
 * - `earlierFailures` are that node's in this run, oldest first. The repairs proposed for them are taken as applied.
 * - `history` is how earlier runs fared at that node, newest first.
 */
export type Question = z.input<typeof questionSchema>;
export type ParsedQuestion = z.output<typeof questionSchema>;

export function parseQuestion(value: unknown): ParsedQuestion {
  const { data, error } = questionSchema.safeParse(value);
  if (!data)
    refuseInput(
      error.issues
        .slice(0, 3)
        .map(({ path, message }) => `${path.join('.') || 'The question'}: ${message}.`)
        .join(' '),
    );
  const ids = new Set(data.nodes.map((one) => one.id));
  const unknown = [data.nodeId, ...data.nodes.flatMap(({ needs }) => needs)].find((other) => !ids.has(other));
  if (ids.size < data.nodes.length) refuseInput('Two nodes have the same id.');
  if (unknown) refuseInput(`The graph has no node ${named(unknown)}.`);
  const cycle = findCycle(data.nodes);
  return cycle ? refuseInput(`The graph has a cycle: ${cycle.join(' → ')}.`) : data;
}

/** The engine never looks inside an action that is not a model call, so any will stand for the executor's own. */
function methodOf({ models, idempotent, undoable, pivot }: z.output<z.ZodObject<typeof work>>, skill?: string): Method {
  const external = { type: 'worker', queue: 'external' } as const;
  const action = models?.length ? ({ type: 'llm', prompt: '', models } as const) : external;
  return { action, skill, idempotent, pivot, undo: undoable ? external : undefined };
}

export function workflowOf({ nodes, skills, models }: ParsedQuestion): Workflow {
  return {
    name: 'question',
    directory: '',
    budget: {},
    concurrency: MAX_NODES,
    repair: 'auto',
    onCrash: 'resume',
    escalation: { timeoutMs: 1, onTimeout: 'fail' },
    skills: skills.map((skill) => ({ name: skill.name, topics: skill.topics, method: methodOf(skill, skill.name) })),
    nodes: nodes.map(({ models, idempotent, undoable, pivot, confidence: _, needs, ...spec }) => ({
      ...spec,
      needs: [...new Set(needs)],
      method: methodOf({ models, idempotent, undoable, pivot }),
    })),
    policy: {
      models: models.map((model) => ({ ...model, family: model.family ?? model.id })),
      fallback: [],
      reviewers: [],
      planner: [],
      retry: { delayMs: 1000, maxDelayMs: 30_000, maxWaitMs: 600_000 },
      maxNodes: 2 * MAX_NODES,
    },
  };
}
