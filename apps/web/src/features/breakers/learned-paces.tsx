import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Card } from '../../ui/card.tsx';
import { Ago, Countdown } from '../../ui/time.tsx';

export const PaceFragment = graphql(`fragment Pace on LearnedPace { route perSecond refusedAt waitUntil }`);

function rateOf(perSecond: number): string {
  const [amount, unit] = perSecond < 1 ? [perSecond * 60, 'minute'] : [perSecond, 'second'];
  return `${Number(amount.toPrecision(2))} a ${unit}`;
}

export function LearnedPaces({ paces }: { paces: readonly ResultOf<typeof PaceFragment>[] }): ReactNode {
  return (
    <Card title="Paced" note="Slowed to fit a rate limit" className="mb-5">
      <ul className="divide-y">
        {paces.map(({ route, perSecond, refusedAt, waitUntil }) => (
          <li key={route} className="flex flex-wrap items-baseline gap-x-4 px-4 py-2.5">
            <span className="wrap-anywhere grow font-medium">{route.slice(route.indexOf(':') + 1)}</span>
            <span className="text-muted text-xs">
              Last refused <Ago at={refusedAt} />
              {waitUntil && (
                <>
                  , goes on <Countdown to={waitUntil} />
                </>
              )}
            </span>
            <span className="tabular-nums">{perSecond === null ? 'Not spaced' : rateOf(perSecond)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
