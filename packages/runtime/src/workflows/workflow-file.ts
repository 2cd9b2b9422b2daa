import type { Budget } from '@reweave/engine';
import type { z } from 'zod';
import {
  count,
  duration,
  field,
  filledText,
  flag,
  json,
  jsonObject,
  mapping,
  number,
  period,
  refuse,
  text,
  textOf,
  word,
} from '../files/fields.ts';
import { Problems } from '../files/problems.ts';
import { rate } from '../files/rate.ts';
import { fields, list, optional, record } from '../files/structure.ts';
import { vars } from '../settings/settings-file.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { actionFile, actionShape, undoFile } from './action-file.ts';
import { agentLlm } from './agent-file.ts';
import { approve, controlShape, flowShape } from './flow-file.ts';
import { limitFile, triggersFile } from './trigger-file.ts';

const methodShape = {
  ...actionShape,
  llm: optional(agentLlm, 'Calls a model. With tools, it does so in turns until the model answers.'),
  description: optional(text, 'What it is for.'),
  with: optional(jsonObject, 'Arguments for the action. Their strings are templates.'),
  env: optional(record(text), 'Environment variables for run. Their values are templates.'),
  timeout: optional(period, 'The deadline of one attempt, or of a wait. Default: none.'),
  idempotent: optional(flag, 'The action is safe to repeat.'),
  undo: optional(undoFile, 'The action that takes its side effects back. It also gets output.'),
  pivot: optional(flag, 'The action cannot be taken back, and once done it protects what led to it.'),
  snapshot: optional(filledText, 'A git work tree to save before the action, and to restore as its undo.'),
};

export const skillFile = fields({
  ...methodShape,
  input: optional(
    json,
    'A JSON Schema of its arguments. A model that has it as a tool sees this, and its description.',
  ),
  approve: optional(approve, 'A person approves the exact rendered action before it runs, wherever the skill is used.'),
  rate: optional(fields({ requests: rate.describe('Starts, as in 10/s.') }), 'Its pace, over all runs and processes.'),
  topics: optional(list(filledText), 'What it is a specialist in. A repair looks for the topic of a failure here.'),
});

export const nodeFile = fields({
  ...controlShape,
  skill: optional(filledText, 'The skill to use, in place of an action.'),
  ...methodShape,
  ...flowShape,
  output: optional(json, 'With nodes: a template over them. Default: the outputs of those that nothing needs.'),
  retry: optional(
    fields({
      tries: optional(count, 'Tries of one action, the first included. Default: 3.'),
      for: optional(duration, 'How long it outwaits a service that is down before anyone is told. Default: 2m.'),
    }),
    'How it is tried again.',
  ),
  schema: optional(json, 'A JSON Schema that the output must fit.'),
  check: optional(actionFile, 'An action that gets output and answers { pass, message?, scores?, topic? }.'),
  minScores: optional(record(number({ minimum: 0, maximum: 1 })), 'The lowest passing value of each named score.'),
  alternatives: optional(list(filledText), "Skills that can do this node's job."),
  split: optional(filledText, 'The key in with, a list or text, that may be cut up when the node is too big.'),
  splitAbove: optional(
    count,
    'With split: the most items, rows or characters of one part. More are split before the first try.',
  ),
  merge: optional(actionFile, 'The action that joins the parts of a split node. It gets parts.'),
  optional: optional(flag, 'The node may be dropped, and its consumers then get default.'),
  default: optional(json, 'What consumers get if the node is skipped or dropped, or its wait times out.'),
  approve: optional(approve, 'A person approves the exact rendered action before it runs.'),
  commitment: optional(
    word(['committed', 'tentative', 'exploratory']),
    'When a repair may re-plan it. Default: tentative.',
  ),
});

const budgetFile = fields({
  usd: optional(number({ minimum: 0 }), 'US dollars spent on models.'),
  tokens: optional(number({ minimum: 0 }, 'integer'), 'Tokens in and out.'),
  time: optional(period, 'Time, less what is spent waiting for a person.'),
}).transform(({ usd, tokens, time }): Budget => withoutAbsent({ usd, tokens, timeMs: time }));

const version = field({ const: 1 }, (value) =>
  Number(textOf(value)) === 1
    ? 1
    : refuse('This release reads version 1 of the workflow format. (This is not a version of your workflow.)'),
);

const escalation = fields({
  timeout: optional(period, 'How long to wait for a person. Default: 24h.'),
  onTimeout: optional(
    word(['fail', 'notify', 'default']),
    "Fail the run, notify again, or take the node's default. Default: fail.",
  ),
});

export const headShape = {
  name: optional(filledText, "Default: the file's name."),
  description: optional(text, 'What it is for.'),
  title: optional(
    filledText,
    'What a run is called in lists, searches and notifications. A template over input and vars.',
  ),
  vars: optional(vars, "Plain values for {{ vars.name }}. They are shown, unlike secrets. The settings' vars win."),
  version: optional(version, 'Of this format.'),
  input: optional(json, "A JSON Schema that a run's input must fit."),
  output: optional(json, 'A template over needs. Default: the outputs of the nodes that nothing needs.'),
  triggers: optional(triggersFile, 'The schedules and webhooks that start it.'),
  limit: optional(limitFile, 'How many of its runs may be unfinished at a time. The others wait their turn.'),
  budget: optional(budgetFile, 'What one run may spend.'),
  concurrency: optional(count, 'Nodes in flight in one run. Default: 32.'),
  repair: optional(
    word(['auto', 'suggest', 'off']),
    'suggest: a person approves all but retries and failover. Default: auto.',
  ),
  onCrash: optional(word(['resume', 'abort']), 'What becomes of a run whose process died. Default: resume.'),
  escalation: optional(escalation, 'What happens when nobody decides.'),
  $schema: optional(text, 'For editors.'),
};

/** Nodes and skills are parsed one by one, so that a fault in one hides nothing in the others. */
export const headFile = fields({
  nodes: optional(mapping, 'Nodes by id.'),
  skills: optional(mapping, 'Skills by name.'),
  ...headShape,
});

export type SkillFile = z.output<typeof skillFile>;
export type NodeFile = z.output<typeof nodeFile>;

/** Reads `{ usd?, tokens?, time? }` as a workflow writes it. */
export function parseBudget(value: unknown): Budget {
  const problems = new Problems({ name: 'budget' });
  const budget = problems.parse(budgetFile, value);
  if (!budget) throw problems.toError();
  return budget;
}
