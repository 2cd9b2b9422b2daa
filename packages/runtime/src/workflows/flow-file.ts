import { count, duration, filledText, flag, json, mapping, period, word } from '../files/fields.ts';
import { isMapping } from '../files/spelled.ts';
import { either, fields, list, optional } from '../files/structure.ts';

const sleepUntil = fields({ until: filledText.describe('A template that gives a time.') });

const wait = fields({
  event: filledText.describe("The event's name. A template."),
  key: optional(filledText, 'A template. Without it, any event of that name is taken.'),
});

/** They are parsed one by one, as the file's own are, whose form editors are pointed to. */
const innerNodes = mapping.meta({ additionalProperties: { $ref: '#/properties/nodes/additionalProperties' } });

/** The actions that the engine carries out itself, which only a node can have. */
export const flowShape = {
  value: optional(json, 'Gives this as its output. Its strings are templates.'),
  nodes: optional(innerNodes, 'A graph inside the node: its steps, by id.'),
  workflow: optional(filledText, 'Runs another workflow, by name, inside this run. Its input is with.'),
  sleep: optional(either(isMapping, sleepUntil, duration), 'Waits for a duration, or until a time.'),
  wait: optional(wait, 'Waits for an event, and gives its data.'),
  ask: optional(filledText, 'A question for a person, who answers in a form made from schema. A template.'),
};

const repeat = fields({
  until: filledText.describe("A condition over a round's output."),
  max: count.describe('The most rounds.'),
  every: optional(duration, 'A pause between rounds.'),
  collect: optional(flag, "Give the list of all rounds' outputs, in place of the last."),
  onMax: optional(word(['ask', 'keep']), 'At max, ask a person or keep what there is and go on. Default: ask.'),
});

/** Whether a node runs, and how often. */
export const controlShape = {
  needs: optional(list(filledText), 'The nodes whose outputs it needs. It is skipped if one with no default was.'),
  needsAny: optional(list(filledText), 'Nodes that it waits for, of which at least one must have run.'),
  if: optional(filledText, 'A condition. If it is false, the node is skipped.'),
  each: optional(
    either(
      Array.isArray,
      list(json),
      filledText.transform((template) => template.trim()),
    ),
    'A list, or a template that gives one. The node runs once an element, with item and index.',
  ),
  concurrency: optional(count, 'With each: items in flight at a time.'),
  repeat: optional(repeat, 'Runs the node in rounds, with round and previous, until a condition holds.'),
};

const literal = filledText
  .transform((name) => name.trim())
  .refine((name) => !name.includes('{{'), 'Approvers are written out: this is not read as a template.');
const someNames = list(literal).refine((names) => names.length > 0, 'The list is empty. Name somebody, or remove it.');

const approvers = either(
  isMapping,
  fields({
    names: optional(someNames, 'People and tokens, by the name that the record gives them.'),
    groups: optional(someNames, 'Groups at the identity provider. A member of any may decide.'),
    notStarter: optional(flag, 'Rules out whoever started the run.'),
  }).refine(
    ({ names, groups, notStarter }) => names || groups || notStarter,
    'Give names, groups or notStarter: true.',
  ),
  someNames,
);

const approvalRule = fields({
  by: optional(approvers, 'Who may decide: names, or { names, groups, notStarter }. Default: any operator.'),
  if: optional(filledText, 'Ask only when this condition holds. It may read with.'),
  title: optional(filledText, 'The line that the approver sees first. A template.'),
  edit: optional(list(filledText), 'The keys of with that the approver may change.'),
  onReject: optional(word(['cancel', 'skip']), 'A rejection cancels the run, or skips the node. Default: cancel.'),
  timeout: optional(period, 'How long to wait for the approver. Default: escalation.timeout.'),
});

export const approve = either(isMapping, approvalRule, flag);
