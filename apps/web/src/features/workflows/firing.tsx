import type { ReactNode } from 'react';
import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { formatNumber, shortId } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Link } from '../../ui/link.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Ago } from '../../ui/time.tsx';
import type { Tone } from '../../ui/tone.ts';
import { label } from '../../words/labels.ts';

export const FiringFragment = graphql(`fragment Firing on Firing { at outcome count runId message by }`);

const TONES: Record<Enum<'FiringOutcome'>, Tone> = {
  STARTED: 'good',
  SENT: 'good',
  IGNORED: 'neutral',
  SKIPPED: 'warn',
  MISSED: 'warn',
  REFUSED: 'bad',
  FAILED: 'bad',
};

/** What became of a time or a delivery. A `brief` one leaves out why. */
export function Firing({ firing, brief }: { firing: ResultOf<typeof FiringFragment>; brief?: boolean }): ReactNode {
  const { at, outcome, count, runId, message, by } = firing;
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      <Badge tone={TONES[outcome]} label={label(outcome) + (count > 1 ? ` ${formatNumber(count)} times` : '')} />
      <Ago at={at} />
      {by && <span className="text-muted">by {by}</span>}
      {message && !brief && (
        <span className="wrap-anywhere text-muted">
          <Sentence text={message} />
        </span>
      )}
      {runId && (
        <Link href={runHref(runId)} className="link">
          Run {shortId(runId)}
        </Link>
      )}
    </span>
  );
}
