import { graphql, type ResultOf } from '../../api/graphql.ts';
import { type Live, useLive } from '../../api/live.ts';
import { AgentPlaceFragment } from '../agent/place.tsx';
import { GraphDiffFragment } from '../graph/graph-diff.tsx';
import { DiagnosisFragment } from '../mutations/diagnosis.tsx';
import { MutationRowFragment } from '../mutations/mutation-row.tsx';
import { AttemptFragment } from '../run/attempts.tsx';
import { RunNameFragment } from '../runs/run-name.tsx';
import { OutcomeFragment } from './outcome.ts';

const EscalationFragment = graphql(
  `fragment Escalation on Escalation {
    ...Outcome
    id runId workflow nodeId kind audience summary openedAt deadlineAt resolvedAt note
    description rememberable suppliedOutput appliedPatch newBudget { usd tokens timeMs } skills { name description }
    actions costUsd tokens pendingAction parked parkedOn quietUntil affectedNodeIds
    question editable { key value } edits rejectionSkips whoMayDecide whyRuledOut
    diagnosis { ...Diagnosis }
    ladder { level summary }
    recommendations { id title detail action expectedCost budget { usd tokens timeMs } repair { diff { ...GraphDiff } } }
    node { ...AgentPlace index item schema rejectedOutput definition { action needs models prompt } attempts { ...Attempt } }
    run { ...RunName costKnown budget { usd tokens timeMs } mutations { ...MutationRow nodeId } }
    incident { id open runCount openCount assignee }
  }`,
  [
    AgentPlaceFragment,
    OutcomeFragment,
    DiagnosisFragment,
    GraphDiffFragment,
    AttemptFragment,
    MutationRowFragment,
    RunNameFragment,
  ],
);

const DetailQuery = graphql(
  `query Escalation($id: ID!, $exact: Boolean!) {
    escalation(id: $id) @include(if: $exact) { ...Escalation }
    incident(id: $id) @skip(if: $exact) { escalation { ...Escalation } }
  }`,
  [EscalationFragment],
);

export type Escalation = ResultOf<typeof EscalationFragment>;
export type Recommendation = Escalation['recommendations'][number];

/** The escalation with this id, or else the one that stands for the incident. */
export function useEscalation(incidentId?: string, escalationId?: string): Live<{ escalation?: Escalation }> {
  const query = useLive(DetailQuery, { id: escalationId ?? incidentId ?? '', exact: Boolean(escalationId) }, [
    'escalationChanged',
  ]);
  return { ...query, data: query.data && { escalation: query.data.escalation ?? query.data.incident?.escalation } };
}
