import path from 'node:path';
import {
  type AuthoredAction,
  type Json,
  type Method,
  modelsOf,
  type NodeSpec,
  type Skill,
  withSkillsRule,
} from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { messageOf, quote, suggest } from '../files/wording.ts';
import { mentions } from '../templates/reads.ts';
import { schemaFault } from '../values/json-schema.ts';
import { checkNesting, withoutAbsent } from '../values/json-values.ts';
import type { ActionFile } from './action-file.ts';
import { actionTypesIn, buildAction, twoActions } from './build-action.ts';
import { buildOwnAction, checkAgent, checkToolKeys } from './build-agent.ts';
import { buildApproval, buildFlow, flowFieldsIn } from './build-flow.ts';
import { checkKeys } from './build-llm.ts';
import { checkApproval } from './check-conditions.ts';
import { checkMethodTemplates } from './check-templates.ts';
import type { Readable } from './readable.ts';
import type { Reading } from './reading.ts';
import { shapeOf } from './shapes.ts';
import { checkArguments, propertiesOf, readSkillInput } from './skill-input.ts';
import type { NodeFile, SkillFile } from './workflow-file.ts';

/** A prompt that names no models has its node's, as those are the whole list of where the node's data may go. */
function buildBeside(
  base: Method | undefined,
  written: ActionFile,
  at: FieldPath,
  reading: Reading,
): AuthoredAction | undefined {
  const { llm } = written;
  const models = base && llm && !llm.models?.length ? modelsOf(base.action) : [];
  return buildAction(llm && models.length > 0 ? { ...written, llm: { ...llm, models } } : written, at, reading);
}

/** What the fields say of side effects, over what the action or skill implies. */
function withEffects(base: Method, written: SkillFile, at: FieldPath, reading: Reading): Method {
  const { action } = base;
  const onlyReads = action.type === 'http' && (action.method === 'GET' || action.method === 'HEAD');
  const declared = withoutAbsent({
    idempotent: written.idempotent ?? base.idempotent ?? (onlyReads || undefined),
    pivot: written.pivot,
    undo: written.undo && buildBeside(base, written.undo, [...at, 'undo'], reading),
    snapshot: written.snapshot && path.resolve(reading.directory, written.snapshot),
  });
  return { ...base, ...declared };
}

export function buildSkill(name: string, written: SkillFile, readable: Readable, reading: Reading): Skill | undefined {
  const at = ['skills', name];
  const input = readSkillInput(written.input, at, reading);
  // Without an `input` that lists them, its arguments are whatever its users give it.
  const withKeys = input?.properties === undefined ? undefined : keysOf({ input, with: written.with });
  const shapes = { ...readable.shapes, with: written.with ? undefined : shapeOf(input) };
  for (const checkOwn of [checkMethodTemplates, checkApproval])
    checkOwn(written, at, { ...readable, shapes, with: withKeys }, reading);
  checkValues({ with: written.with }, at, reading);
  const approve = buildApproval(written, withKeys, at, reading);
  const action = buildOwnAction(written, at, reading);
  if (!action) return undefined;
  checkAgent(action, written, at, reading);
  const base = withoutAbsent({
    action,
    skill: name,
    rate: written.rate?.requests,
    input,
    with: written.with,
    env: written.env,
    timeoutMs: written.timeout,
  });
  const method = withEffects(base, written, at, reading);
  checkWorkerSecrets([method], {}, at, reading);
  return withoutAbsent({ name, description: written.description, topics: written.topics ?? [], method, approve });
}

/** The keys that its `with` has or may have. */
function keysOf({ input, with: own }: Pick<Method, 'input' | 'with'>, given?: Method['with']): Set<string> {
  return new Set(Object.keys({ ...propertiesOf(input), ...own, ...given }));
}

/** All of a node that applies to each of its items and rounds. It has no needs. */
export function buildBody(
  id: string,
  written: NodeFile,
  at: FieldPath,
  readable: Readable,
  reading: Reading,
): NodeSpec | undefined {
  const base = baseMethod(written, at, reading);
  const others = (written.alternatives ?? []).flatMap(
    (name, index) => findSkill(name, [...at, 'alternatives', index], reading) ?? [],
  );
  const withKeys = base && keysOf(base, written.with);
  for (const checkOwn of [checkMethodTemplates, checkApproval])
    checkOwn(written, at, { ...readable, with: withKeys }, reading);
  checkValues(
    { with: written.with, default: written.default, value: written.value, output: written.output },
    at,
    reading,
  );
  checkSchema(written.schema, [...at, 'schema'], reading);
  checkSplit(written, withKeys, at, reading);
  const check = written.check && buildBeside(base, written.check, [...at, 'check'], reading);
  const merge = written.merge && buildBeside(base, written.merge, [...at, 'merge'], reading);
  const skill = reading.skills.get(written.skill ?? '');
  const approve = withSkillsRule(buildApproval(written, withKeys, at, reading), skill?.approve);
  if (!base) return undefined;
  checkAgent(base.action, written, at, reading);
  checkToolKeys(base.action, at, reading);
  checkArguments(base, written.with ?? {}, at, reading);

  const method = withEffects(base, written, at, reading);
  for (const action of [method.action, method.undo, check, merge]) checkKeys(action, at, reading);
  const { description, env, schema, minScores, alternatives, split, optional, commitment } = written;
  const node = withoutAbsent({
    ...{ id, description, needs: [], method, with: written.with, env, timeoutMs: written.timeout },
    ...{ schema, check, minScores, alternatives, split, merge, optional, default: written.default },
    ...{
      tries: written.retry?.tries,
      outwaitMs: written.retry?.for,
      splitAbove: written.splitAbove,
      approve,
      commitment,
    },
  });
  checkWorkerSecrets([method, ...others], node, at, reading);
  return node;
}

function baseMethod(written: NodeFile, at: FieldPath, reading: Reading): Method | undefined {
  const { problems } = reading;
  const [flow, ...flows] = flowFieldsIn(written);
  const [type, other] = [...actionTypesIn(written), ...(flow ? [flow] : []), ...flows];
  if (written.skill !== undefined) {
    if (type) problems.add([...at, type], `A node has a skill or an action, and this has skill and ${type}.`);
    return findSkill(written.skill, [...at, 'skill'], reading);
  }
  if (!type) {
    problems.add(
      at,
      'This needs an action: llm, run, http, file, call, worker, mcp, value, nodes, workflow, sleep, wait or ask.',
    );
    return undefined;
  }
  if (other) {
    problems.add([...at, other], twoActions(type, other));
    return undefined;
  }
  const action = flow ? buildFlow(flow, written, at, reading) : buildOwnAction(written, at, reading);
  return action && { action };
}

function findSkill(name: string, at: FieldPath, { skills, problems }: Reading): Method | undefined {
  if (!skills.has(name)) problems.add(at, () => `Unknown skill ${quote(name)}.${suggest(name, skills.keys())}`);
  return skills.get(name)?.method;
}

function checkSplit(
  { split, splitAbove, merge, optional }: NodeFile,
  withKeys: Set<string> | undefined,
  at: FieldPath,
  { problems }: Reading,
): void {
  if (splitAbove !== undefined && split === undefined)
    problems.add([...at, 'splitAbove'], 'splitAbove limits the value under split. Add split, or remove this.');
  if (splitAbove !== undefined && optional)
    problems.add([...at, 'splitAbove'], 'A node that is split beforehand cannot be dropped. Remove optional, or this.');
  if (split === undefined && merge)
    problems.add([...at, 'merge'], 'merge joins the parts of a split node. Add split, or remove this.');
  if (split !== undefined && withKeys && !withKeys.has(split)) {
    problems.add(
      [...at, 'split'],
      () => `split names a key of with, and there is no ${quote(split)}.${suggest(split, withKeys)}`,
    );
  }
}

export function checkSchema(schema: Json | undefined, at: FieldPath, { problems }: Reading): void {
  const fault = schema === undefined ? undefined : schemaFault(schema);
  if (fault) problems.add(at, `This is not a valid JSON Schema: ${fault}`);
}

export function checkValues(
  values: Record<string, Json | undefined>,
  at: FieldPath,
  { settings, problems }: Reading,
): void {
  for (const [field, value] of Object.entries(values)) {
    try {
      checkNesting(value, 'This', settings.limits);
    } catch (error) {
      problems.add([...at, field], messageOf(error));
    }
  }
}

/** A worker's task is stored with its context, and `with` is part of that. */
function checkWorkerSecrets(methods: Method[], node: Partial<NodeSpec>, at: FieldPath, { problems }: Reading): void {
  const leaks = (method: Method): boolean =>
    [method.action, method.undo, node.check, node.merge].some((action) => action?.type === 'worker') &&
    mentions({ ...method.with, ...node.with }, 'secrets');
  if (!methods.some(leaks)) return;
  problems.add(
    [...at, 'with'],
    "A worker's task is stored, so with may hold no secret. Let the worker read it from its own environment.",
  );
}
