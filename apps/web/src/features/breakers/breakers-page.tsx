'use client';

import { Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { groupBy } from '../../lib/collections.ts';
import { Badge } from '../../ui/badge.tsx';
import { HeldRows } from '../../ui/held-rows.tsx';
import { Page, PageBody } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { label } from '../../words/labels.ts';
import { BreakerHistory } from './breaker-history.tsx';
import { breakerLook, holdsTraffic } from './breaker-look.ts';
import { type Breaker, BreakerFragment, BreakerTile } from './breaker-tile.tsx';
import { LearnedPaces, PaceFragment } from './learned-paces.tsx';

const BreakersQuery = graphql(`query Breakers { breakers { ...Breaker } learnedPaces { ...Pace } }`, [
  BreakerFragment,
  PaceFragment,
]);

export function BreakersPage(): ReactNode {
  // Traffic changes with no notice.
  const query = useLive(BreakersQuery, {}, ['breakerChanged'], { refetchInterval: 3000 });
  const byLook = groupBy(query.data?.breakers ?? [], breakerLook);
  const tally = [...byLook].map(([look, { length }]) => (
    <Badge key={look.label} {...look} label={`${length} ${look.label.toLowerCase()}`} />
  ));
  return (
    <Page title="Breakers" note="What is down, and what traffic does about it" actions={tally}>
      <Loaded query={query}>
        {({ breakers, learnedPaces }) =>
          breakers.length + learnedPaces.length === 0 ? (
            <Empty icon={Zap} title="Nothing has failed">
              A provider gets a breaker here once it is set up, a model at its first call, and a skill or node at its
              first failure.
            </Empty>
          ) : (
            <PageBody>
              {learnedPaces.length > 0 && <LearnedPaces paces={learnedPaces} />}
              <div className="grid items-start gap-5 xl:grid-cols-[1fr_21rem]">
                <HeldRows rows={breakers}>{(rows) => <Scopes breakers={rows} />}</HeldRows>
                <BreakerHistory names={new Map(breakers.map(({ id, name }) => [id, name]))} />
              </div>
            </PageBody>
          )
        }
      </Loaded>
    </Page>
  );
}

const SCOPES = ['PROVIDER', 'MODEL', 'SKILL', 'NODE'];

/** The server sends the worst first. Scopes with nothing down follow, from the widest to the narrowest. */
function Scopes({ breakers }: { breakers: readonly Breaker[] }): ReactNode {
  const byScope = groupBy(breakers, ({ scope }): string => scope);
  const order = new Set([...breakers.filter(holdsTraffic).map(({ scope }) => scope), ...SCOPES]);
  const providerOf = ({ scope, name }: Breaker): Breaker | undefined =>
    scope === 'MODEL' ? byScope.get('PROVIDER')?.find((provider) => name.startsWith(`${provider.name}/`)) : undefined;
  return [...order]
    .filter((scope) => byScope.has(scope))
    .map((scope) => (
      <section key={scope} className="not-last:mb-5">
        <h2 className="mb-2 font-semibold">{label(scope)}s</h2>
        <ul className="grid grid-cols-[repeat(auto-fill,minmax(min(100%,20rem),1fr))] gap-3">
          {byScope.get(scope)?.map((breaker) => (
            <BreakerTile key={breaker.id} breaker={breaker} provider={providerOf(breaker)} />
          ))}
        </ul>
      </section>
    ));
}
