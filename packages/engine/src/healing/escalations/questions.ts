// What a workflow itself asks of people: approvals and answers. Each is an incident of its own.
import type { Instance } from '../../core/instance.ts';
import type { Turn } from '../../core/turn.ts';
import { refuseInput } from '../../model/errors.ts';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.ts';
import { type Approval, type Escalation, shownWithOf } from '../../model/records/escalation.ts';
import { essenceOf, named } from '../../model/words.ts';
import { closeEscalation } from './close.ts';
import { openEscalation } from './open.ts';
import { ABORT, type Advice, bypasses } from './recommend.ts';

function deadlineOf(turn: Turn, timeoutMs: number | undefined): { deadlineAt?: number } {
  return timeoutMs === undefined ? {} : { deadlineAt: turn.now + timeoutMs };
}

function whyAsked({ spec, grant, prior, place }: Instance, { code }: Approval, title?: string): string {
  const id = named(spec.id);
  const lead = title ? `${essenceOf(title)} ` : '';
  if (grant?.digest && code !== grant.code)
    return `${lead}The code of ${id} has changed since it was approved, so it waits for a new approval.`;
  if (grant?.digest) return `${lead}${id} has changed since it was approved, and waits for a new approval.`;
  if (place?.call?.repeats)
    return `${lead}${named(place.call.repeats)} failed and may have taken effect, so ${id} runs only if it is approved.`;
  if (!prior?.standsIn) return lead.trim() || `${id} waits for approval.`;
  return `${lead}${id} took effect in run ${prior.standsIn} and was not undone, so it runs a second time only if it is approved.`;
}

/** What a rejection leads to. That of a tool call goes back to its model, unless its skill says to cancel. */
export function rejectionEndsRun({ spec, origin }: Pick<Instance, 'spec' | 'origin'>): boolean {
  return origin === 'repair' || (spec.approve?.onReject ?? (origin === 'toolCall' ? 'skip' : 'cancel')) === 'cancel';
}

export function requestApproval(turn: Turn, node: Instance, approval: Approval, title?: string): void {
  const { id, approve: { edit, timeoutMs } = {} } = node.spec;
  const approve: Advice = {
    action: 'APPROVE',
    title: `Let ${named(id)} run`,
    detail: 'It runs exactly as shown, or asks again.',
    expectedCost: 1,
  };
  const sequel =
    node.origin === 'toolCall'
      ? 'The model is told, with your note, and goes on.'
      : 'It is skipped, and the run goes on.';
  const reject: Advice = {
    action: 'REJECT',
    title: `Reject ${named(id)}`,
    detail: rejectionEndsRun(node)
      ? 'The run is cancelled, and its side effects are undone where they can be.'
      : sequel,
    expectedCost: 0,
  };
  closeEscalation(turn, node, { note: 'Its route is back.' });
  const advice = [approve, reject, ...bypasses(node), ABORT];
  const summary = whyAsked(node, approval, title);
  openEscalation(turn, node, {
    kind: 'APPROVAL',
    summary,
    approval,
    title: title && essenceOf(title),
    editable: edit,
    advice,
    ...deadlineOf(turn, timeoutMs),
  });
}

export function requestAnswer(turn: Turn, node: Instance, question: string): void {
  const answer: Advice = {
    action: 'PROVIDE_OUTPUT',
    title: 'Answer',
    detail: 'The run goes on with your answer.',
    expectedCost: 0,
  };
  const advice = [answer, ...bypasses(node).filter(({ action }) => action === 'SKIP'), ABORT];
  openEscalation(turn, node, { kind: 'QUESTION', summary: question, advice, ...deadlineOf(turn, node.spec.timeoutMs) });
}

const typeOf = (value: Json | undefined): string =>
  Array.isArray(value)
    ? 'a list'
    : isJsonObject(value)
      ? 'an object'
      : typeof value === 'bigint'
        ? 'a number'
        : `a ${typeof value}`;

/** The approver's changes, if each is to a key that may be edited and keeps its type. */
export function editsOf({ editable = [], approval }: Escalation, edits: Json | undefined): JsonObject | undefined {
  if (edits === undefined || edits === null) return undefined;
  if (!isJsonObject(edits)) refuseInput('`with` holds the new values by their keys, as in { "amount": 49 }.');
  const shown = shownWithOf(approval);
  for (const [key, value] of Object.entries(edits)) {
    if (!editable.includes(key))
      refuseInput(
        `${named(key)} may not be edited. ${editable.length > 0 ? `Only ${named(editable)} may.` : 'This approval has nothing that may.'}`,
      );
    if ((shown[key] ?? null) !== null && (value === null || typeOf(value) !== typeOf(shown[key])))
      refuseInput(`${named(key)} is ${typeOf(shown[key])}, and its new value must be one too.`);
  }
  return edits;
}
