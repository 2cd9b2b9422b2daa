import type { ApprovalRule, FlowAction, NodeSpec } from '@reweave/engine';
import type { FieldPath } from '../files/problems.ts';
import { messageOf, quote, suggest } from '../files/wording.ts';
import { isTemplate } from '../templates/compile.ts';
import { momentOf } from '../templates/dates.ts';
import { withoutAbsent } from '../values/json-values.ts';
import { flowShape } from './flow-file.ts';
import type { Reading } from './reading.ts';
import type { NodeFile } from './workflow-file.ts';

type FlowField = keyof typeof flowShape;
type Written = Required<Pick<NodeFile, FlowField>>;
type Builders = { [Field in FlowField]: (written: Written[Field], node: NodeFile) => FlowAction };

const BUILDERS: Builders = {
  value: (value) => ({ type: 'value', value }),
  nodes: (_, { output }) => ({ type: 'group', output }),
  workflow: (name) => ({ type: 'workflow', name: name.trim() }),
  sleep: (end) =>
    typeof end === 'number' ? { type: 'sleep', forMs: end } : { type: 'sleep', until: end.until.trim() },
  wait: (written) => ({ type: 'wait', ...written }),
  ask: (question) => ({ type: 'ask', question }),
};

/** These speak of what a model, a program or a service does. */
const OF_PERFORMED_ACTIONS = ['idempotent', 'pivot', 'snapshot', 'split', 'alternatives'] as const;
const ALSO_MEANINGLESS: Partial<Record<FlowField, (keyof NodeFile)[]>> = {
  sleep: ['schema', 'check', 'minScores', 'undo', 'timeout', 'retry'],
  ask: ['undo', 'retry'],
};

export function flowFieldsIn(written: NodeFile): FlowField[] {
  return (Object.keys(flowShape) as FlowField[]).filter((field) => written[field] !== undefined);
}

export function buildFlow<Field extends FlowField>(
  field: Field,
  written: NodeFile,
  at: FieldPath,
  reading: Reading,
): FlowAction {
  const hasSteps = field === 'nodes' || field === 'workflow';
  for (const other of [...OF_PERFORMED_ACTIONS, ...(ALSO_MEANINGLESS[field] ?? [])]) {
    const advice = hasSteps ? 'Put it on the steps inside.' : 'Remove it.';
    if (written[other] !== undefined)
      reading.problems.add([...at, other], `${other} does not apply to a node with ${field}. ${advice}`);
  }
  const action = withoutAbsent(BUILDERS[field]((written as Written)[field], written));
  if (action.type === 'workflow') reading.uses.push({ name: action.name, at, with: written.with ?? {} });
  if (action.type === 'sleep' && action.until) checkTime(action.until, [...at, 'sleep', 'until'], reading);
  return action;
}

function checkTime(written: string, at: FieldPath, { problems }: Reading): void {
  try {
    if (!isTemplate(written)) momentOf(written, undefined, 0);
  } catch (error) {
    problems.add(at, `${messageOf(error)}.`);
  }
}

export function buildApproval(
  { approve, nodes }: NodeFile,
  withKeys: ReadonlySet<string> | undefined,
  at: FieldPath,
  { problems }: Reading,
): ApprovalRule | undefined {
  if (typeof approve !== 'object') return approve ? {} : undefined;
  for (const [index, key] of (approve.edit ?? []).entries()) {
    const where = [...at, 'approve', 'edit', index];
    if (nodes)
      problems.add(where, "Inner nodes do not see this node's with. Put the approval on the step that uses it.");
    else if (withKeys && !withKeys.has(key))
      problems.add(where, () => `edit names keys of with, and there is no ${quote(key)}.${suggest(key, withKeys)}`);
  }
  const { timeout, by, ...rule } = approve;
  const approvers = Array.isArray(by) ? { names: by } : by;
  return withoutAbsent({ ...rule, by: approvers && [withoutAbsent(approvers)], timeoutMs: timeout });
}

/** Puts the body inside the node's `repeat`, and that inside its `each`. */
export function inLoops(body: NodeSpec, { each, concurrency, repeat }: NodeFile): NodeSpec {
  const around = (inner: NodeSpec, action: FlowAction): NodeSpec => {
    const { id, description, commitment } = body;
    const method = { action: withoutAbsent(action) };
    return withoutAbsent({ id, description, needs: [], method, default: body.default, commitment, inner: [inner] });
  };
  let node = body;
  if (repeat) {
    const { every, ...rule } = repeat;
    node = around(node, { type: 'repeat', ...rule, everyMs: every });
  }
  return each === undefined ? node : around(node, { type: 'each', items: each, concurrency });
}
