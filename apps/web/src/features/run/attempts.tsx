import { Ban } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { formatDuration, formatNumber, formatUsd } from '../../lib/format.ts';
import { type Look, State } from '../../ui/badge.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { ModelName } from '../../ui/simulated.tsx';
import { Ago, Elapsed } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';
import { RUN_LOOKS } from '../../words/looks.ts';
import { Diagnosis, DiagnosisFragment } from '../mutations/diagnosis.tsx';
import { Exchange } from './exchange.tsx';

export const AttemptFragment = graphql(
  `fragment Attempt on Attempt {
    runId nodeId number purpose model skill startedAt finishedAt inputTokens outputTokens costUsd costKnown estimated abandoned
    failure { kind message retryAfterMs }
    diagnosis { ...Diagnosis }
  }`,
  [DiagnosisFragment],
);

type Attempt = ResultOf<typeof AttemptFragment>;

export function attemptLook(
  attempt: Pick<Attempt, 'abandoned' | 'finishedAt'> & { failure: { kind: string } | null },
): Look {
  if (attempt.abandoned) return { label: 'Abandoned', tone: 'neutral', icon: Ban };
  if (attempt.failure) return { ...RUN_LOOKS.FAILED, label: label(attempt.failure.kind) };
  return attempt.finishedAt ? { ...RUN_LOOKS.COMPLETED, label: 'Succeeded' } : RUN_LOOKS.EXECUTING;
}

function usageOf({ inputTokens, outputTokens, costUsd, costKnown, estimated }: Attempt): string {
  if (!inputTokens && !outputTokens) return '';
  const tokens = `${formatNumber(inputTokens ?? 0)} tokens in, ${formatNumber(outputTokens ?? 0)} out`;
  return `${tokens} · ${costKnown ? formatUsd(costUsd) : 'cost unknown'}${estimated ? ' (estimated)' : ''}`;
}

interface AttemptsProps {
  attempts: readonly Attempt[];
  /** Opens the request and reply of the action's latest attempt. */
  openLatest?: boolean;
}

export function Attempts({ attempts, openLatest }: AttemptsProps): ReactNode {
  const latest = openLatest && attempts.findLast(({ purpose }) => purpose === 'ACTION');
  if (attempts.length === 0) return <p className="text-muted">It has not been tried.</p>;
  return (
    <ol aria-label="Attempts" className="divide-y rounded-lg border">
      {attempts.map((attempt) => (
        <AttemptItem key={attempt.number} attempt={attempt} open={attempt === latest} />
      ))}
    </ol>
  );
}

function AttemptItem({ attempt, open }: { attempt: Attempt; open: boolean }): ReactNode {
  const { runId, nodeId, number, purpose, model, skill, failure, diagnosis } = attempt;
  return (
    <li className="flex flex-col gap-1 px-3 py-2.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <span className="text-muted text-xs tabular-nums">#{number}</span>
        <State {...attemptLook(attempt)} />
        {purpose !== 'ACTION' && <span className="text-muted">{label(purpose)}</span>}
        <span className="ml-auto text-muted text-xs">
          <Elapsed from={attempt.startedAt} to={attempt.finishedAt} /> · <Ago at={attempt.startedAt} />
        </span>
      </div>
      {failure && <FailureMessage text={failure.message} />}
      {failure?.retryAfterMs ? (
        <p className="text-muted">It asked for a wait of {formatDuration(failure.retryAfterMs)}.</p>
      ) : null}
      <p className="flex flex-wrap items-center gap-x-2 text-muted text-xs empty:hidden">
        {model && <ModelName model={model} />}
        {skill && <span>Skill {skill}</span>}
        {usageOf(attempt)}
      </p>
      <div className="flex flex-wrap gap-x-4 gap-y-1 *:open:w-full">
        {diagnosis && (
          <Disclosure label="Diagnosis">
            <Diagnosis diagnosis={diagnosis} />
          </Disclosure>
        )}
        <Disclosure label="Sent and received" startsOpen={open}>
          <Exchange runId={runId} nodeId={nodeId} number={number} />
        </Disclosure>
      </div>
    </li>
  );
}

/** A sentence is read as one. Anything longer, such as a traceback, can be opened and copied. */
function FailureMessage({ text }: { text: string }): ReactNode {
  if (text.length > 400 || text.includes('\n')) return <Value label="the error" value={text} />;
  return (
    <p className="wrap-anywhere">
      <Sentence text={text} />
    </p>
  );
}
