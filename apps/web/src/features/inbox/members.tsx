import { type ReactNode, useState } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Section } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Ago } from '../../ui/time.tsx';
import { RunName, RunNameFragment } from '../runs/run-name.tsx';

const MembersQuery = graphql(
  `query IncidentMembers($id: ID!, $before: String) {
    escalations(filter: { incidentId: $id, status: [OPEN] }, last: 10, before: $before) {
      totalCount pageInfo { hasPreviousPage startCursor } nodes { id workflow nodeId openedAt run { ...RunName } }
    }
  }`,
  [RunNameFragment],
);

/** The open escalations of an incident, oldest first. */
export function Members({ incidentId, current }: { incidentId: string; current: string }): ReactNode {
  const [before, setBefore] = useState<string | null>(null);
  const list = useLive(MembersQuery, { id: incidentId, before }, ['escalationChanged']).data?.escalations;
  if (!list) return null;
  const { hasPreviousPage, startCursor } = list.pageInfo;
  return (
    <Section
      title="Runs in this incident"
      note={`${list.nodes.length} of ${formatNumber(list.totalCount)}. Open one to decide it alone.`}
    >
      <ul aria-label="Runs in this incident" className="divide-y rounded-lg border empty:hidden">
        {list.nodes.toReversed().map(({ id, workflow, nodeId, openedAt, run }) => (
          <li key={id} className="relative flex items-center gap-3 px-3 py-2 hover:bg-sunken">
            <Link href={href('/inbox/', { incident: incidentId, escalation: id })} className="stretched min-w-0">
              <RunName run={run} />
            </Link>
            {id === current && <Badge label="Shown" />}
            <span className="ml-auto shrink-0 text-muted text-xs">
              <span className="max-md:hidden">{workflow} · </span>
              {nodeId} · <Ago at={openedAt} />
            </span>
          </li>
        ))}
      </ul>
      <div className="flex gap-2 empty:hidden">
        {before && <Button onClick={() => setBefore(null)}>Back to the oldest</Button>}
        {hasPreviousPage && <Button onClick={() => setBefore(startCursor)}>Show newer</Button>}
      </div>
    </Section>
  );
}
