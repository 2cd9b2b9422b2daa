import { nodeOf } from '../../core/graph.ts';
import type { InputOf } from '../../core/inputs.ts';
import type { Instance } from '../../core/instance.ts';
import { jobOf } from '../../core/job.ts';
import { flightOf, resumeOf } from '../../core/phase.ts';
import type { Failure } from '../../model/failure.ts';
import type { Json } from '../../model/json.ts';
import { callsModels, isUndoable } from '../../model/method.ts';
import type { Method } from '../../model/workflow.ts';
import { pathsReadBy, type Reader } from './reads.ts';

const INVALID_STATUSES = [400, 422];

/** Whether a tool turned the node's request down as invalid. What a provider or a check says is another matter. */
export function isRefusal(node: Instance, failure: Failure): boolean {
  const { kind, status, unbuildable, needsPerson, didNothing, causes } = failure;
  const isOfCheck = resumeOf(node) === 'gate' || flightOf(node)?.type === 'check';
  if (unbuildable || needsPerson || causes || isOfCheck) return false;
  if (kind === 'INVALID_REQUEST') return didNothing === true || !callsModels(node.spec.method.action);
  return kind === 'ACTION_FAILED' && INVALID_STATUSES.includes(status ?? 0);
}

/** An undo may read the output and yet do without it, as with `output.id | default: with.reference`. */
function undoNeedsOutput({ state, render }: Reader, node: Instance, { undo }: Method): boolean {
  const readsOutput = pathsReadBy(render, undo).some(([name]) => name === 'output');
  return readsOutput && 'failure' in render.value({ ...undo } as Json, jobOf(state, node));
}

/**
 * A service that refuses a request as invalid has done nothing. That is not relied on for a pivot, and a step with an
 * undo is undone all the same, unless the undo cannot be built without the output, which never came.
 */
export function weighRefusal(reader: Reader, input: InputOf<'performed'>): InputOf<'performed'> {
  const { outcome } = input;
  const node = nodeOf(reader.state, input.nodeId);
  if (outcome.type !== 'failure' || !isRefusal(node, outcome.failure)) return input;
  const method = node.effects?.findLast(({ status }) => status === 'RUNNING')?.method ?? node.spec.method;
  if (outcome.failure.status === undefined && method.action.type !== 'mcp') return input;
  const didNothing = !method.pivot && (!isUndoable(method) || undoNeedsOutput(reader, node, method));
  return { ...input, outcome: { ...outcome, failure: { ...outcome.failure, didNothing } } };
}

/** A check that reads a field which a model's answer lacks has rejected that answer. */
export function weighCheck({ state }: Reader, input: InputOf<'checked'>): InputOf<'checked'> {
  const { rejection } = input.result;
  const { method, schema } = nodeOf(state, input.nodeId).spec;
  if (!rejection?.unfit?.some(([name]) => name === 'output') || !callsModels(method.action) || !schema) return input;
  return { ...input, result: { rejection: { kind: 'INVALID_OUTPUT', message: rejection.message } } };
}
