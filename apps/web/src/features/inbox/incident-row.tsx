import { Timer, UserRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { plural } from '../../lib/format.ts';
import { href } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Link } from '../../ui/link.tsx';
import { Ago, Countdown } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { ESCALATION_LOOKS } from '../../words/looks.ts';
import { type AgentPlace, AgentPlaceFragment, agentOf, PlaceInAgent } from '../agent/place.tsx';
import { RunName, RunNameFragment } from '../runs/run-name.tsx';
import { EscalationSummary } from './escalation-summary.tsx';

export const IncidentRowFragment = graphql(
  `fragment IncidentRow on Incident {
    id kind summary audience workflows runCount openedAt deadlineAt assignee escalation { description node { ...AgentPlace } run { ...RunName } }
  }`,
  [AgentPlaceFragment, RunNameFragment],
);

interface RowProps {
  to: string;
  current?: boolean;
  kind: Enum<'EscalationKind'>;
  where: string;
  at: string;
  summary: string;
  description?: string | null;
  node?: AgentPlace | null;
  /** Absent if the row stands for several. */
  run?: ResultOf<typeof RunNameFragment>;
  children: ReactNode;
}

export function InboxRow(props: RowProps): ReactNode {
  const { to, current, kind, where, at, summary, description, node, run, children } = props;
  return (
    <li className="relative flex flex-col gap-1 px-4 py-3 hover:bg-sunken has-aria-[current]:bg-hover/60 has-aria-[current]:shadow-[inset_2px_0_var(--color-ink)] md:px-5">
      <p className="flex items-center gap-2 text-muted text-xs">
        <State {...ESCALATION_LOOKS[kind]} />
        <span className="grow truncate">{where}</span>
        <Ago at={at} />
      </p>
      <Link href={to} aria-current={current || undefined} className="stretched wrap-anywhere">
        <span className="line-clamp-2">
          <EscalationSummary kind={kind} summary={summary} />{' '}
          {kind === 'APPROVAL' && <span className="text-muted">{description}</span>}
        </span>
        {agentOf(node) && (
          <span className="mt-0.5 block text-muted text-xs">
            <PlaceInAgent node={node} />
          </span>
        )}
        {run && (
          <span className="mt-0.5 block font-medium">
            <RunName run={run} />
          </span>
        )}
      </Link>
      <p className="flex flex-wrap items-center gap-x-3 text-muted text-xs *:flex *:items-center *:gap-1">{children}</p>
    </li>
  );
}

/** `base` holds the parameters that the link keeps. */
export function IncidentRow({
  incident,
  current,
  base,
  gone,
}: {
  incident: ResultOf<typeof IncidentRowFragment>;
  current?: boolean;
  base?: string;
  /** It has left the list, and is only held in place under the pointer. */
  gone?: boolean;
}): ReactNode {
  const { id, kind, summary, workflows, runCount, openedAt, deadlineAt, audience, assignee } = incident;
  return (
    <InboxRow
      to={href('/inbox/', { incident: id, escalation: null }, base)}
      current={current}
      kind={kind}
      where={workflows.join(', ')}
      at={openedAt}
      summary={summary}
      description={incident.escalation.description}
      node={runCount > 1 ? undefined : incident.escalation.node}
      run={runCount > 1 ? undefined : incident.escalation.run}
    >
      {gone ? (
        <span className="font-medium text-ink">No longer in this list</span>
      ) : (
        <span className={runCount > 1 ? 'font-medium text-ink' : ''}>{plural(runCount, 'run')}</span>
      )}
      <span>{label(audience)}</span>
      {deadlineAt && !gone && (
        <span>
          <Timer role="img" aria-label="Due" className="size-3" />
          <Countdown to={deadlineAt} coarse />
        </span>
      )}
      {assignee && (
        <span className="text-ink">
          <UserRound role="img" aria-label="Taken by" className="size-3" />
          {assignee}
        </span>
      )}
    </InboxRow>
  );
}
