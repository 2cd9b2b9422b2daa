import type { JoinAction } from '../../model/action.ts';
import { isJsonObject, type Json } from '../../model/json.ts';
import { isRepeatable } from '../../model/method.ts';
import { named } from '../../model/words.ts';
import type { HelperRole, Method, NodeSpec } from '../../model/workflow.ts';
import type { GraphEdit } from './graph-edit.ts';

const MAX_FIELDS = 12;
/** What a schema says of a whole value need not hold for a piece of it. */
const OF_THE_WHOLE = new Set(['minItems', 'minLength', 'minProperties', 'contains', 'prefixItems', 'const', 'enum']);

export function cutsOf({ role }: NodeSpec): (0 | 1)[] {
  return role?.type === 'part' ? role.cuts : [];
}

/** Parts pass no gate, but their schema decides how their answer is read. */
function schemaOfPart({ schema, method, merge }: NodeSpec): Json | undefined {
  if (!isJsonObject(schema)) return undefined;
  if (method.action.type === 'llm')
    return Object.fromEntries(Object.entries(schema).filter(([key]) => !OF_THE_WHOLE.has(key)));
  return merge || schema.type === undefined ? undefined : { type: schema.type };
}

function helperOf(spec: NodeSpec, id: string, role: HelperRole, schema: Json | undefined): NodeSpec {
  const { needs, addedNeeds, method, env, timeoutMs, tries, alternatives, approve, restatement } = spec;
  return {
    id,
    role,
    schema,
    needs,
    addedNeeds,
    method,
    with: spec.with,
    env,
    timeoutMs,
    tries,
    alternatives,
    approve,
    restatement,
  };
}

/** The node keeps its id and its gate, and becomes the join of its parts, so nothing that needs it has to change. */
function fanOut(edit: GraphEdit, spec: NodeSpec, parts: NodeSpec[], method: Method, summary: string): GraphEdit {
  const ids = parts.map(({ id }) => id);
  const schema = spec.role?.type === 'part' ? undefined : spec.schema;
  const join = { ...spec, needs: [...spec.needs, ...ids], parts: ids, method, schema };
  return edit.record(
    'SPLIT_PARALLEL',
    summary,
    [spec],
    [...parts, { ...join, approve: undefined, restatement: undefined }],
  );
}

function joinOf({ role, merge, method }: NodeSpec): Method {
  if (role?.type === 'part') return { action: { type: 'join', how: 'gather' } };
  if (merge) return { action: merge, idempotent: isRepeatable(method) };
  const action: JoinAction = {
    type: 'join',
    how: 'default',
    llm: method.action.type === 'llm' ? method.action : undefined,
  };
  return { action };
}

export function canHalve(spec: NodeSpec): boolean {
  return spec.split !== undefined && !spec.parts && spec.role?.type !== 'field';
}

export function halve(edit: GraphEdit, id: string): GraphEdit {
  const spec = edit.get(id);
  const parts = ([0, 1] as const).map((half) => ({
    ...helperOf(
      spec,
      edit.freeId(id, `${half + 1}`),
      { type: 'part', of: id, cuts: [...cutsOf(spec), half] },
      schemaOfPart(spec),
    ),
    split: spec.split,
    splitAbove: spec.splitAbove,
  }));
  return fanOut(edit, spec, parts, joinOf(spec), `Split ${named(id)} in two along ${named(spec.split ?? '')}.`);
}

/** Asks for each field of an LLM node's schema by itself, if there are several. */
export function splitByField(edit: GraphEdit, id: string): GraphEdit | undefined {
  const spec = edit.get(id);
  const { schema } = spec;
  if (spec.method.action.type !== 'llm' || !isJsonObject(schema) || !isJsonObject(schema.properties)) return undefined;
  const fields = Object.entries(schema.properties);
  if (fields.length < 2 || fields.length > MAX_FIELDS) return undefined;
  const definitions = Object.fromEntries(
    Object.entries(schema).filter(([key]) => key === '$defs' || key === 'definitions'),
  );
  const parts = fields.map(([field, shape], place) => {
    const required = Array.isArray(schema.required) && schema.required.includes(field) ? [field] : [];
    const narrowed = { ...definitions, type: 'object', properties: { [field]: shape }, required };
    return helperOf(spec, edit.freeId(id, `field-${place + 1}`), { type: 'field', of: id, field }, narrowed);
  });
  const summary = `Split ${named(id)} into one question for each of ${named(fields.map(([field]) => field))}.`;
  return fanOut(edit, spec, parts, { action: { type: 'join', how: 'fields' } }, summary);
}
