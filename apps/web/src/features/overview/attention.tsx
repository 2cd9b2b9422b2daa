import type { ReactNode } from 'react';
import { formatNumber, plural } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { Badge, SimulatedBadge } from '../../ui/badge.tsx';
import { Card } from '../../ui/card.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code } from '../../ui/sentence.tsx';
import { breakerLook, holdsTraffic } from '../breakers/breaker-look.ts';
import { OutageNote } from '../breakers/outage-note.tsx';
import { IncidentRow } from '../inbox/incident-row.tsx';
import { AllClear, SeeAll } from './card-parts.tsx';
import type { Overview } from './use-overview.ts';

export function NeedsAPerson({ overview: { incidents, workerQueues, triggers } }: { overview: Overview }): ReactNode {
  const unattended = workerQueues?.filter((queue) => queue.unattended) ?? [];
  const failing = triggers.filter(({ problem }) => problem);
  return (
    <Card
      title="Needs a person"
      aside={
        <SeeAll href="/inbox/">
          {incidents.totalCount > 0 ? `${formatNumber(incidents.totalCount)} in the inbox` : 'Inbox'}
        </SeeAll>
      }
    >
      {incidents.totalCount + unattended.length + failing.length === 0 && (
        <AllClear>Nothing is waiting for anyone.</AllClear>
      )}
      {unattended.map(({ name, queued }) => (
        <div key={name} className="m-3">
          <Notice tone="warn" action={<SeeAll href="/settings/?tab=queues">Queues</SeeAll>}>
            No worker polls <Code>{name}</Code>, which holds {plural(queued, 'task')}.
          </Notice>
        </div>
      ))}
      {failing.map(({ id, workflow, name, problem }) => (
        <div key={id} className="m-3">
          <Notice tone="bad" action={<SeeAll href={href('/workflows/', { name: workflow })}>Workflow</SeeAll>}>
            <span className="line-clamp-3">
              The trigger <Code>{name}</Code> of <Code>{workflow}</Code> is failing. {problem?.message}
            </span>
          </Notice>
        </div>
      ))}
      <HeldRows rows={incidents.nodes}>
        {(rows) => (
          <ul className="divide-y *:px-4! *:py-2.5">
            {rows.map((incident) => (
              <IncidentRow key={incident.id} incident={incident} />
            ))}
          </ul>
        )}
      </HeldRows>
    </Card>
  );
}

const MOST_BREAKERS = 3;

function parks({ diversions }: NonNullable<Overview['breakers']>[number]): boolean {
  return diversions.some(({ outcome }) => outcome === 'PARKED');
}

export function OpenBreakers({ breakers }: Pick<Overview, 'breakers'>): ReactNode {
  if (!breakers) return null;
  const down = breakers.filter(holdsTraffic).sort((a, b) => Number(parks(b)) - Number(parks(a)));
  return (
    <Card
      title="Open breakers"
      aside={<SeeAll href="/breakers/">{down.length > MOST_BREAKERS ? `All ${down.length}` : 'Breakers'}</SeeAll>}
    >
      {down.length === 0 && <AllClear>Every route is taking traffic.</AllClear>}
      <ul className="divide-y">
        {down.slice(0, MOST_BREAKERS).map((breaker) => (
          <li key={breaker.id} className="relative flex flex-col gap-1 px-4 py-2.5 hover:bg-sunken">
            <p className="flex items-center gap-2">
              <Link href="/breakers/" className="stretched truncate font-medium">
                {breaker.name}
              </Link>
              {breaker.simulated && <SimulatedBadge />}
              <span className="ml-auto flex">
                <Badge {...breakerLook(breaker)} />
              </span>
            </p>
            <div className="text-muted">
              <OutageNote breaker={breaker} />
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
