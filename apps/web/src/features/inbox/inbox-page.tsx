'use client';

import clsx from 'clsx';
import { CheckCheck, Inbox } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { orAny } from '../../lib/collections.ts';
import { href, useUrl } from '../../lib/url.ts';
import { Filter } from '../../ui/filter.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { ListBody, Page } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Empty, Loaded, NoMatch } from '../../ui/states.tsx';
import { label } from '../../words/labels.ts';
import { AgentPlaceFragment } from '../agent/place.tsx';
import { MutationDialog } from '../mutations/mutation-dialog.tsx';
import { RunNameFragment } from '../runs/run-name.tsx';
import { EscalationDetail } from './escalation-detail.tsx';
import { InboxRow, IncidentRow, IncidentRowFragment } from './incident-row.tsx';
import { OutcomeFragment, outcomeOf } from './outcome.ts';

const InboxQuery = graphql(
  `query Inbox($decided: Boolean!, $audience: [Audience!], $first: Int, $after: String, $last: Int, $before: String) {
    incidents(filter: { audience: $audience }, first: $first, after: $after, last: $last, before: $before) @skip(if: $decided) {
      totalCount pageInfo { ...Pager } nodes { ...IncidentRow }
    }
    escalations(filter: { audience: $audience, status: [RESOLVED, EXPIRED] }, order: CLOSED, first: $first, after: $after, last: $last, before: $before) @include(if: $decided) {
      totalCount pageInfo { ...Pager } nodes { ...Outcome id kind workflow summary description openedAt resolvedAt node { ...AgentPlace } run { ...RunName } }
    }
  }`,
  [AgentPlaceFragment, IncidentRowFragment, OutcomeFragment, PagerFragment, RunNameFragment],
);

const AUDIENCES = ['HUMAN', 'INFRASTRUCTURE', 'SKILL_ACQUISITION', 'RESOURCE_MANAGEMENT'] as const;

export function InboxPage(): ReactNode {
  const url = useUrl();
  const decided = url.get('view') === 'decided';
  const audience = orAny(url.all('audience', AUDIENCES));
  const query = useLive(InboxQuery, { decided, audience, ...usePaging() }, ['escalationChanged']);
  const [incidentId, escalationId] = [url.get('incident'), url.get('escalation')];
  const selected = incidentId ?? escalationId;
  const first = query.outdated ? undefined : (query.data?.incidents ?? query.data?.escalations)?.nodes[0]?.id;
  useEffect(() => {
    // Written into the address, so that a newer incident never takes the place of the one being read.
    if (first && !selected && matchMedia('(min-width: 64rem)').matches)
      url.set({ [decided ? 'escalation' : 'incident']: first, page: url.get('page') });
  });
  const actions = (
    <>
      <Filter name="audience" label="Audience" values={AUDIENCES} labelOf={label} multiple />
      <Segmented
        label="Show"
        value={decided ? 'decided' : 'open'}
        options={{ open: 'Open', decided: 'Decided' }}
        onChange={(view) => url.set({ view, incident: null, escalation: null })}
      />
    </>
  );
  return (
    <Page title="Inbox" actions={actions}>
      <div className="flex min-h-0 grow">
        <div className={clsx('flex min-w-0 flex-col', selected ? 'w-88 shrink-0 border-r max-lg:hidden' : 'grow')}>
          <Loaded query={query}>{(data) => <Rows {...data} filtered={Boolean(audience)} />}</Loaded>
        </div>
        {selected && (
          <EscalationDetail key={`${incidentId} ${escalationId}`} incidentId={incidentId} escalationId={escalationId} />
        )}
      </div>
      <MutationDialog />
    </Page>
  );
}

function Rows({ incidents, escalations, filtered }: ResultOf<typeof InboxQuery> & { filtered: boolean }): ReactNode {
  const search = useSearchParams();
  const list = incidents ?? escalations;
  if (!list?.totalCount) {
    if (filtered) return <NoMatch things="incidents" />;
    return incidents ? (
      <Empty icon={CheckCheck} title="Nothing needs a person">
        Approvals, and failures that no repair could get past, arrive here as they happen.
      </Empty>
    ) : (
      <Empty icon={Inbox} title="No decisions yet">
        Each decision is kept here, with who made it and why.
      </Empty>
    );
  }
  return (
    <>
      <ListBody>
        {incidents && (
          <HeldRows rows={incidents.nodes}>
            {(rows, gone) => (
              <ul aria-label="Incidents" className="divide-y border-b">
                {rows.map((incident) => (
                  <IncidentRow
                    key={incident.id}
                    incident={incident}
                    current={incident.id === search.get('incident')}
                    base={String(search)}
                    gone={gone.has(incident.id)}
                  />
                ))}
              </ul>
            )}
          </HeldRows>
        )}
        {escalations && (
          <HeldRows rows={escalations.nodes}>
            {(rows) => (
              <ul aria-label="Decisions" className="divide-y border-b">
                {rows.map((row) => (
                  <InboxRow
                    key={row.id}
                    {...row}
                    to={href('/inbox/', { incident: null, escalation: row.id }, String(search))}
                    current={row.id === search.get('escalation')}
                    where={row.workflow}
                    at={row.resolvedAt ?? row.openedAt}
                  >
                    <span>{outcomeOf(row)}</span>
                  </InboxRow>
                ))}
              </ul>
            )}
          </HeldRows>
        )}
      </ListBody>
      <Pager list={list} noun={incidents ? 'open incident' : 'decision'} />
    </>
  );
}
