import { ArrowRight, CirclePause, Hourglass, Info, Lock, type LucideIcon, SkipForward, Timer } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { groupBy } from '../../lib/collections.ts';
import { href } from '../../lib/url.ts';
import type { Look } from '../../ui/badge.tsx';
import { Link } from '../../ui/link.tsx';
import { Countdown } from '../../ui/time.tsx';
import { BREAKER_LOOKS } from '../../words/looks.ts';

export const MeanwhileFragment = graphql(`
  fragment Meanwhile on Breaker { state forced changedBy reason advisory probeAt waitUntil diversions { workflow outcome to } }
`);

type Breaker = ResultOf<typeof MeanwhileFragment>;
type Standing = Pick<Breaker, 'state' | 'waitUntil'>;

export const WAITING: Look = { label: 'Waiting', tone: 'warn', icon: Hourglass };

/** Whether it is anything but a closed breaker that takes traffic. */
export function isHolding({ state, waitUntil }: Standing): boolean {
  return state !== 'CLOSED' || waitUntil !== null;
}

export function lookOf({ state, waitUntil }: Standing): Look {
  return state === 'CLOSED' && waitUntil ? WAITING : BREAKER_LOOKS[state];
}

export function Line({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <p className="flex gap-1.5">
      <Icon className="mt-0.75 text-muted" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}

/** When a breaker that holds traffic back is tried again, and what that traffic does until then. */
export function Meanwhile({ breaker }: { breaker: Breaker }): ReactNode {
  if (breaker.advisory)
    return <Line icon={Info}>Bad inputs or rejected outputs opened it, so every run still gets its own try</Line>;
  return (
    <>
      <NextTry {...breaker} />
      <Diversions diversions={breaker.diversions} isWait={breaker.waitUntil !== null} />
    </>
  );
}

function NextTry({ state, forced, changedBy, reason, probeAt, waitUntil }: Breaker): ReactNode {
  if (forced)
    return (
      <Line icon={Lock}>
        Forced open until someone resets it
        <span className="block text-muted">
          {changedBy}: {reason}
        </span>
      </Line>
    );
  const nextProbe = state === 'OPEN' ? probeAt : null;
  const at = waitUntil ?? nextProbe;
  if (!at) return <Line icon={Timer}>The next call is the probe</Line>;
  return (
    <Line icon={Timer}>
      {waitUntil ? 'It asked for a wait, which ends' : 'Next probe'}{' '}
      <span className="font-medium">
        <Countdown to={at} />
      </span>
    </Line>
  );
}

const OUTCOMES = {
  PARKED: { icon: CirclePause, words: () => 'Parked, with no other route:' },
  SKIPPED: { icon: SkipForward, words: () => 'The optional node is skipped in' },
  DIVERTED: { icon: ArrowRight, words: (to: string | null) => `Traffic goes to ${to} for` },
};

/** One line for each fate, with the workflows that meet it. Those that stand still come first. */
export function Diversions({ diversions, isWait }: Pick<Breaker, 'diversions'> & { isWait?: boolean }): ReactNode {
  if (diversions.length === 0) return <Line icon={ArrowRight}>No workflow needs it at present</Line>;
  const order = Object.keys(OUTCOMES);
  const sorted = diversions.toSorted((a, b) => order.indexOf(a.outcome) - order.indexOf(b.outcome));
  return [...groupBy(sorted, ({ outcome, to }) => `${outcome} ${to}`)].map(([key, group]) => {
    const [{ outcome, to }] = group as [Breaker['diversions'][number]];
    return (
      <Line key={key} icon={OUTCOMES[outcome].icon}>
        {isWait && outcome === 'PARKED' ? 'Waiting, with no other route:' : OUTCOMES[outcome].words(to)}{' '}
        {group.map(({ workflow }, index) => (
          <Fragment key={workflow}>
            {index > 0 && ', '}
            <Link href={href('/runs/', { workflow })} className="link relative font-medium">
              {workflow}
            </Link>
          </Fragment>
        ))}
      </Line>
    );
  });
}
