import { isAgent } from '../core/conversation.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import type { Turn } from '../core/turn.ts';
import { stringifyJson } from '../model/json.ts';
import { leavesEffect } from '../model/method.ts';
import { valueOrFail } from './kind.ts';

/** Whether it may run now. If not, a person has been asked, or it has failed. */
export function isApproved(turn: Turn, node: Instance): boolean {
  const { spec, grant, prior } = node;
  const { approve } = spec;
  // A side effect that stands from an earlier run, or may from a tool call that failed, is repeated only on a person's word.
  const wouldRepeat =
    node.place?.call?.repeats !== undefined ||
    (prior?.standsIn !== undefined && (leavesEffect(spec.method) || isAgent(node)));
  if (!approve && !wouldRepeat) return true;
  const job = { ...jobOf(turn.state, node), edits: undefined, now: grant?.shownAt ?? turn.now };
  const isNeeded =
    wouldRepeat || approve?.if === undefined || valueOrFail(turn, node, turn.render.condition(approve.if, job));
  if (!isNeeded) return isNeeded === false;

  const approval = valueOrFail(turn, node, turn.render.approval(job));
  if (!approval) return false;
  if (approval.digest === grant?.digest && approval.code === grant.code) return true;
  // An approval that was converted from format 1 has the action, as it was shown, in place of a digest.
  if (grant?.digest === stringifyJson(approval.action)) return true;
  const title = approve?.title && valueOrFail(turn, node, turn.render.text(approve.title, job));
  if (title === undefined && approve?.title) return false;
  turn.rules.askPerson(turn, node, { type: 'approval', approval: { ...approval, shownAt: job.now }, title });
  return false;
}
