import { CornerLeftUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { sum } from '../../lib/collections.ts';
import { plural } from '../../lib/format.ts';
import { Badge, SimulatedBadge } from '../../ui/badge.tsx';
import { IconLine } from '../../ui/icon-line.tsx';
import { Meter } from '../../ui/meter.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';
import { ForOperators } from '../shell/viewer.tsx';
import { breakerLook, holdsTraffic } from './breaker-look.ts';
import { OutageNote, OutageNoteFragment } from './outage-note.tsx';
import { Override } from './override.tsx';

export const BreakerFragment = graphql(
  `fragment Breaker on Breaker {
    ...OutageNote
    id scope name consecutiveFailures threshold simulated lastFailureAt
    lastFailure { kind message }
    traffic { at successes failures }
  }`,
  [OutageNoteFragment],
);

export type Breaker = ResultOf<typeof BreakerFragment>;

/** A model's tile is given its `provider`, whose breaker counts the outages of all its models. */
export function BreakerTile({ breaker, provider }: { breaker: Breaker; provider?: Breaker }): ReactNode {
  const { name, consecutiveFailures, threshold, lastFailure, lastFailureAt } = breaker;
  const look = breakerLook(breaker);
  const down = holdsTraffic(breaker);
  return (
    <li
      aria-label={name}
      data-tone={look.tone}
      className={`flex min-w-0 flex-col gap-3 rounded-lg border p-3.5 ${down ? 'border-tone-line' : ''}`}
    >
      <div className="flex items-start gap-2">
        <h3 className="wrap-anywhere font-semibold">{name}</h3>
        {breaker.simulated && <SimulatedBadge />}
        <span className="ml-auto flex">
          <Badge {...look} />
        </span>
      </div>
      {down && (
        <div className="flex flex-col gap-1 rounded-md bg-tone-soft px-2.5 py-2">
          <OutageNote breaker={breaker} />
        </div>
      )}
      {provider && <ProviderNote model={breaker} provider={provider} />}
      <Traffic traffic={breaker.traffic} />
      {lastFailure && (
        <p className="wrap-anywhere line-clamp-2 text-muted text-xs" title={lastFailure.message}>
          <span className="font-medium text-ink">{label(lastFailure.kind)}</span>{' '}
          {lastFailureAt && <Ago at={lastFailureAt} />}: <Sentence text={lastFailure.message} />
        </p>
      )}
      <div className="mt-auto flex items-center gap-2 text-muted text-xs tabular-nums">
        <Meter
          className="w-10 shrink-0"
          total={Math.max(threshold, consecutiveFailures)}
          parts={[{ tone: down ? 'bad' : 'warn', value: consecutiveFailures }]}
        />
        <span className="grow">
          {consecutiveFailures > threshold ? consecutiveFailures : `${consecutiveFailures} of ${threshold}`} failures in
          a row
        </span>
        <ForOperators>
          <Override breaker={breaker} />
        </ForOperators>
      </div>
    </li>
  );
}

function ProviderNote({ model, provider }: { model: Breaker; provider: Breaker }): ReactNode {
  if (holdsTraffic(provider))
    return (
      <IconLine icon={CornerLeftUp}>
        Held back by its provider {provider.name}, which is {breakerLook(provider).label.toLowerCase()}
      </IconLine>
    );
  const sharesOutage = provider.consecutiveFailures > 0 && model.traffic.some(({ failures }) => failures > 0);
  return sharesOutage && <IconLine icon={CornerLeftUp}>Outages count against its provider {provider.name}</IconLine>;
}

function Traffic({ traffic }: Pick<Breaker, 'traffic'>): ReactNode {
  const busiest = Math.max(1, ...traffic.map(({ successes, failures }) => successes + failures));
  const failed = sum(traffic, ({ failures }) => failures);
  const calls = failed + sum(traffic, ({ successes }) => successes);
  return (
    <div>
      <div aria-hidden className="flex h-8 gap-0.5">
        {traffic.map(({ at, successes, failures }) => (
          <div
            key={at}
            title={`${plural(successes + failures, 'call')}, ${failures} failed`}
            className="flex grow flex-col justify-end overflow-hidden rounded-xs bg-hover/60"
          >
            <div data-tone="bad" className="bg-tone-fill" style={{ height: `${(100 * failures) / busiest}%` }} />
            <div className="bg-wire" style={{ height: `${(100 * successes) / busiest}%` }} />
          </div>
        ))}
      </div>
      <p className="mt-1 flex justify-between text-muted text-xs tabular-nums">
        <span>Last {traffic.length} minutes</span>
        {plural(calls, 'call')}, {failed} failed
      </p>
    </div>
  );
}
