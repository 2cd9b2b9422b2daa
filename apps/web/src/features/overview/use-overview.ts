import { graphql, type ResultOf } from '../../api/graphql.ts';
import { type Live, useLive } from '../../api/live.ts';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { OutageNoteFragment } from '../breakers/outage-note.tsx';
import { IncidentRowFragment } from '../inbox/incident-row.tsx';
import { MutationRowFragment } from '../mutations/mutation-row.tsx';
import type { Period } from '../shell/filters.tsx';
import { useViewer } from '../shell/viewer.tsx';
import { FiguresFragment } from './figures.tsx';

const OverviewQuery = graphql(
  `query Overview($period: Period!, $timeZone: String, $seesAll: Boolean!) {
    incidents(first: 3) { totalCount nodes { ...IncidentRow } }
    breakers @include(if: $seesAll) { id name simulated ...OutageNote }
    workerQueues @include(if: $seesAll) { name queued unattended }
    mutationLog(first: 50, filter: { level: [1, 2, 3, 4] }) { nodes { ...MutationRow } }
    triggers { id workflow name problem { message } }
    runs(first: 1) { nodes { id } }
    statistics(period: $period, timeZone: $timeZone) {
      from bucketMs
      total { ...Figures cancelled unfinished healedByLevel { level runs } }
      series { from to runs completed failed cancelled unfinished healed degraded }
      warnings { kind count }
    }
  }`,
  [FiguresFragment, IncidentRowFragment, OutageNoteFragment, MutationRowFragment],
);

export type Overview = ResultOf<typeof OverviewQuery>;
export type Statistics = Overview['statistics'];

export function useOverview(period: Period): Live<Overview> {
  const timeZone = useStore(zone) === 'utc' ? 'UTC' : Intl.DateTimeFormat().resolvedOptions().timeZone;
  const { seesAll } = useViewer();
  return useLive(OverviewQuery, { period, timeZone, seesAll }, ['runChanged', 'escalationChanged', 'breakerChanged']);
}
