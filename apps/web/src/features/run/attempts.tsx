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

export const AttemptFragment = graphql(
  `fragment Attempt on Attempt {
    number purpose model skill prompt startedAt finishedAt inputTokens outputTokens costUsd estimated abandoned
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

function usageOf({ inputTokens, outputTokens, costUsd, estimated }: Attempt): string {
  if (!inputTokens && !outputTokens) return '';
  const tokens = `${formatNumber(inputTokens ?? 0)} tokens in, ${formatNumber(outputTokens ?? 0)} out`;
  return `${tokens} · ${formatUsd(costUsd)}${estimated ? ' (estimated)' : ''}`;
}

export function Attempts({ attempts }: { attempts: readonly Attempt[] }): ReactNode {
  if (attempts.length === 0) return <p className="text-muted">It has not been tried.</p>;
  return (
    <ol aria-label="Attempts" className="divide-y rounded-lg border">
      {attempts.map((attempt) => (
        <AttemptItem key={attempt.number} attempt={attempt} />
      ))}
    </ol>
  );
}

function AttemptItem({ attempt }: { attempt: Attempt }): ReactNode {
  const { number, purpose, model, skill, failure, diagnosis, prompt } = attempt;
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
      {failure && (
        <p className="wrap-anywhere line-clamp-12 whitespace-pre-wrap">
          <Sentence text={failure.message} />
          {failure.retryAfterMs ? (
            <span className="text-muted"> It asked for a wait of {formatDuration(failure.retryAfterMs)}.</span>
          ) : null}
        </p>
      )}
      <p className="flex flex-wrap items-center gap-x-2 text-muted text-xs empty:hidden">
        {model && <ModelName model={model} />}
        {skill && <span>Skill {skill}</span>}
        {usageOf(attempt)}
      </p>
      {(diagnosis || prompt) && (
        <div className="flex flex-wrap gap-x-4 *:open:w-full">
          {diagnosis && (
            <Disclosure label="Diagnosis">
              <Diagnosis diagnosis={diagnosis} />
            </Disclosure>
          )}
          {prompt && (
            <Disclosure label="Prompt">
              <Value label="the prompt" value={prompt} />
            </Disclosure>
          )}
        </div>
      )}
    </li>
  );
}
