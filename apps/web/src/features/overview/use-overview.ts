import { graphql, type ResultOf } from '../../api/graphql.ts';
import { type Live, useLive } from '../../api/live.ts';
import { IncidentRowFragment } from '../inbox/incident-row.tsx';
import { MutationRowFragment } from '../mutations/mutation-row.tsx';
import type { Period } from '../shell/filters.tsx';

const OverviewQuery = graphql(
  `query Overview($period: Period!) {
    incidents(first: 3) { totalCount nodes { ...IncidentRow } }
    breakers { id name state forced probeAt divertsTo simulated }
    workerQueues { name queued unattended }
    mutationLog(first: 50, filter: { level: [1, 2, 3, 4] }) { nodes { ...MutationRow } }
    runs(first: 1) { nodes { id } }
    statistics(period: $period) {
      from bucketMs
      total { runs completed failed cancelled unfinished healed escalated costUsd repairCostUsd healedByLevel { level runs } }
      series { from to runs completed failed cancelled unfinished healed }
      warnings { kind count }
    }
  }`,
  [IncidentRowFragment, MutationRowFragment],
);

export type Overview = ResultOf<typeof OverviewQuery>;
export type Statistics = Overview['statistics'];

export function useOverview(period: Period): Live<Overview> {
  return useLive(OverviewQuery, { period }, ['runChanged', 'escalationChanged', 'breakerChanged']);
}
