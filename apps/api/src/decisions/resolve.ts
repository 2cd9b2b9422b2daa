import {
  type Decision,
  type Escalation as EscalationState,
  parseJson,
  type Recommendation,
  type ResolutionAction,
  ReweaveError,
} from '@reweave/engine';
import { inParts, offerIdOf, type Prisma } from '@reweave/runtime';
import type { ApiContext } from '../context.ts';
import { found } from '../found.ts';
import { type BulkOutcome, inBulk } from './in-bulk.ts';

type Member = EscalationState & { runId: string };

export async function decideEscalation(
  context: ApiContext,
  mutation: string,
  { id, runId }: { id: string; runId: string },
  decision: Decision,
): Promise<void> {
  await context.runtime.runs.request(runId, { type: 'resolve', escalationId: id, decision });
  const { workflow, nodeId, kind, resolvedWith } = found(await context.loaders.escalation.load(id), 'escalation', id);
  const { recommendationId, remember } = decision;
  const details = { runId, workflow, nodeId, kind, action: resolvedWith, recommendationId, remember };
  await context.audit({ action: mutation, subject: id, reason: decision.note, details }, [runId]);
}

const sameAs =
  (a: Recommendation) =>
  (b: Recommendation): boolean =>
    a.action === b.action && a.repair?.strategy === b.repair?.strategy && a.repair?.key === b.repair?.key;

/** An exact action, or the repair that is suggested. */
function toApprove({ approval, recommendations }: EscalationState): string | undefined {
  return approval?.digest ?? recommendations[0]?.repair?.key;
}

/** The decision that a person took on the escalation they were shown, as it applies to another of its incident. */
function carryOver(decision: Decision, shown: EscalationState, other: EscalationState): Decision {
  if (decision.recommendationId === offerIdOf(shown.id)) return { ...decision, recommendationId: offerIdOf(other.id) };
  const chosen = shown.recommendations.find(({ id }) => id === decision.recommendationId);
  if ((chosen?.action ?? decision.action) === 'APPROVE' && toApprove(other) !== toApprove(shown)) {
    throw new ReweaveError('CONFLICT', 'It waits for something other than what was shown. Approve it by itself.');
  }
  const match = chosen && other.recommendations.find(sameAs(chosen));
  if (chosen && !match)
    throw new ReweaveError('BAD_USER_INPUT', `It does not have the recommendation "${chosen.title}".`);
  return { ...decision, recommendationId: match?.id, remember: false };
}

/** The escalations that were named, or else all that are open, oldest first. */
async function membersOf({ db, scope }: ApiContext, incidentId: string, ids?: string[]): Promise<Member[]> {
  const select = { runId: true, record: true };
  const read = async (where: Prisma.EscalationWhereInput): Promise<Member[]> =>
    (
      await db.escalation.findMany({
        where: { ...where, workflow: scope.where() },
        select,
        orderBy: [{ openedAt: 'asc' }, { id: 'asc' }],
      })
    ).map(({ runId, record }) => ({ ...parseJson<EscalationState>(record), runId }));
  if (!ids) return read({ incidentId, status: 'OPEN' });
  if (ids.length === 0) throw new ReweaveError('BAD_USER_INPUT', '`escalationIds` is empty, so nothing was decided.');
  const wanted = [...new Set(ids)];
  const members = new Map<string, Member>();
  for (const part of inParts(wanted))
    for (const member of await read({ id: { in: part } }))
      if (member.incidentId === incidentId) members.set(member.id, member);
  return wanted.map((id) => found(members.get(id), 'escalation of this incident', id));
}

/** Why a decision must not reach a run that its maker has not seen. */
function riskOf({ kind, ofRun, failure, recommendations }: Member, given?: ResolutionAction): string | undefined {
  const action = given === 'APPROVE' && kind !== 'APPROVAL' ? recommendations[0]?.action : given;
  if (given === 'APPROVE' && kind === 'APPROVAL') return 'An approval is for one record';
  if (action === 'PROVIDE_OUTPUT') return 'A supplied output is for one record';
  if (action === 'ABORT') return 'An abort cannot be taken back';
  if (action === 'REJECT') return 'A rejection cannot be taken back';
  const inDoubt = ofRun || kind === 'FLAGGED_OUTPUT' || failure?.kind === 'OUTCOME_UNKNOWN';
  return inDoubt ? 'This may repeat or pass over a side effect' : undefined;
}

export async function decideIncident(
  context: ApiContext,
  incidentId: string,
  ids: string[] | undefined,
  given: Decision,
): Promise<BulkOutcome> {
  const { escalation } = found(await context.loaders.incident.load(incidentId), 'incident', incidentId);
  const members = await membersOf(context, incidentId, ids);
  // Each run stores the note, which may quote a secret of another.
  const runIds = members.map(({ runId }) => runId);
  const decision = given.note ? { ...given, note: await context.masked(given.note, runIds) } : given;
  const isChosen = ({ id }: Recommendation): boolean => id === decision.recommendationId;
  const offered = members.find(({ id }) => offerIdOf(id) === decision.recommendationId);
  const shown = offered ?? members.find(({ recommendations }) => recommendations.some(isChosen)) ?? members[0];
  if (!shown)
    throw new ReweaveError('CONFLICT', `This incident is closed. The last decision was by ${escalation.resolvedBy}.`);
  const others = new Map(members.flatMap((member) => (member === shown ? [] : [[member.id, member]])));
  const action = offered ? 'RETRY' : (shown.recommendations.find(isChosen)?.action ?? decision.action);
  const risk = ids || others.size === 0 ? undefined : members.map((member) => riskOf(member, action)).find(Boolean);
  if (risk) {
    throw new ReweaveError(
      'BAD_USER_INPUT',
      `${risk}, and this incident has ${members.length} open escalations. Name those that you mean in \`escalationIds\`.`,
    );
  }
  // If the decision itself is wrong, or somebody was quicker, that is one error rather than a refusal for each.
  await decideEscalation(context, 'resolveIncident', shown, decision);
  // One abort closes all of its run's escalations, such as those of many items.
  const aborts = new Map([[shown.runId, Promise.resolve()]]);
  const { succeeded, refusals } = await inBulk([...others.keys()], async (id) => {
    const other = found(others.get(id), 'escalation', id);
    const earlier = action === 'ABORT' ? aborts.get(other.runId) : undefined;
    const decided = earlier ?? decideEscalation(context, 'resolveIncident', other, carryOver(decision, shown, other));
    aborts.set(other.runId, decided);
    await decided;
  });
  return { succeeded: succeeded + 1, refusals };
}
