import { ArrowRight, CirclePause, Info, Lock, SkipForward, Timer } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { groupBy } from '../../lib/collections.ts';
import { href } from '../../lib/url.ts';
import { IconLine } from '../../ui/icon-line.tsx';
import { Link } from '../../ui/link.tsx';
import { Countdown } from '../../ui/time.tsx';

export const OutageNoteFragment = graphql(`
  fragment OutageNote on Breaker { state forced changedBy reason advisory probeAt waitUntil diversions { workflow outcome to } }
`);

type Breaker = ResultOf<typeof OutageNoteFragment>;

/** When a breaker that holds traffic back is tried again, and what that traffic does until then. */
export function OutageNote({ breaker }: { breaker: Breaker }): ReactNode {
  if (breaker.advisory)
    return (
      <IconLine icon={Info}>Bad inputs or rejected outputs opened it, so every run still gets its own try</IconLine>
    );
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
      <IconLine icon={Lock}>
        Forced open until someone resets it
        <span className="block text-muted">
          {changedBy}: {reason}
        </span>
      </IconLine>
    );
  const nextProbe = state === 'OPEN' ? probeAt : null;
  const at = waitUntil ?? nextProbe;
  if (!at) return <IconLine icon={Timer}>The next call is the probe</IconLine>;
  return (
    <IconLine icon={Timer}>
      {waitUntil ? 'It asked for a wait, which ends' : 'Next probe'}{' '}
      <span className="font-medium">
        <Countdown to={at} />
      </span>
    </IconLine>
  );
}

const OUTCOMES = {
  PARKED: { icon: CirclePause, words: () => 'Parked, with no other route:' },
  SKIPPED: { icon: SkipForward, words: () => 'The optional node is skipped in' },
  DIVERTED: { icon: ArrowRight, words: (to: string | null) => `Traffic goes to ${to} for` },
};

/** One line for each outcome, with the workflows that have it. Those that are parked come first. */
export function Diversions({ diversions, isWait }: Pick<Breaker, 'diversions'> & { isWait?: boolean }): ReactNode {
  if (diversions.length === 0) return <IconLine icon={ArrowRight}>No workflow needs it at present</IconLine>;
  const order = Object.keys(OUTCOMES);
  const sorted = diversions.toSorted((a, b) => order.indexOf(a.outcome) - order.indexOf(b.outcome));
  return [...groupBy(sorted, ({ outcome, to }) => `${outcome} ${to}`)].map(([key, group]) => {
    const [{ outcome, to }] = group as [Breaker['diversions'][number]];
    return (
      <IconLine key={key} icon={OUTCOMES[outcome].icon}>
        {isWait && outcome === 'PARKED' ? 'Waiting, with no other route:' : OUTCOMES[outcome].words(to)}{' '}
        {group.map(({ workflow }, index) => (
          <Fragment key={workflow}>
            {index > 0 && ', '}
            <Link href={href('/runs/', { workflow })} className="link relative font-medium">
              {workflow}
            </Link>
          </Fragment>
        ))}
      </IconLine>
    );
  });
}
