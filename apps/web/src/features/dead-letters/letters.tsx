import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useAnswer, useLive } from '../../api/live.ts';
import { runHref } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Link } from '../../ui/link.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { RUN_LOOKS } from '../../words/looks.ts';
import { RunLink } from '../runs/run-link.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import type { LetterFilter, Selection } from './selection.ts';

const LetterFragment = graphql(`
  fragment Letter on DeadLetter {
    id runId workflow nodeId at message category retryable recovered dismissedAt dismissedBy dismissReason
    run { caption replayOf } replayRun { id status }
  }
`);

const LettersQuery = graphql(
  `query DeadLetters($filter: DeadLetterFilter, $after: String) {
    deadLetters(filter: $filter, first: 20, after: $after) { pageInfo { hasNextPage endCursor } nodes { ...Letter } }
  }`,
  [LetterFragment],
);

const ContextQuery = graphql(`query LetterContext($id: ID!) { deadLetter(id: $id) { context } }`);

interface LettersProps {
  filter: LetterFilter;
  after?: string | null;
  onSelect?(selection: Selection): void;
}

export function Letters({ filter, after, onSelect }: LettersProps): ReactNode {
  const [more, setMore] = useState(false);
  return (
    <Loaded query={useLive(LettersQuery, { filter, after }, ['deadLetterChanged', 'replayChanged'])}>
      {({ deadLetters: { nodes, pageInfo } }) => (
        <>
          <LetterRows letters={nodes} onSelect={onSelect} />
          {pageInfo.hasNextPage &&
            (more ? (
              <Letters filter={filter} after={pageInfo.endCursor} onSelect={onSelect} />
            ) : (
              <Button onClick={() => setMore(true)} className="mx-5 my-2">
                Show older
              </Button>
            ))}
        </>
      )}
    </Loaded>
  );
}

function LetterRows({
  letters,
  onSelect,
}: { letters: ResultOf<typeof LetterFragment>[] } & Pick<LettersProps, 'onSelect'>): ReactNode {
  return (
    <ul aria-label="Dead letters" className="divide-y">
      {letters.map(
        ({
          id,
          runId,
          workflow,
          nodeId,
          at,
          retryable,
          recovered,
          replayRun,
          run,
          message,
          category,
          ...dismissal
        }) => (
          <li
            key={id}
            className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2 *:open:order-last *:open:w-full md:px-5"
          >
            {runId ? <RunLink runId={runId} title={workflow} nodeId={nodeId} /> : 'Outside any run'}
            {run?.caption && <span className="max-w-full truncate md:max-w-80">{run.caption}</span>}
            {run?.replayOf && <Badge label="From a replay" />}
            {nodeId && <Code>{nodeId}</Code>}
            <span className="text-muted text-xs">
              <Ago at={at} />
            </span>
            <Disclosure label="Context">
              <Context id={id} />
            </Disclosure>
            <span className="ml-auto flex items-center gap-3">
              {replayRun ? (
                <Link href={runHref(replayRun.id)} className="flex py-0.5">
                  <Badge
                    {...RUN_LOOKS[replayRun.status]}
                    label={`Replay ${RUN_LOOKS[replayRun.status].label.toLowerCase()}`}
                  />
                </Link>
              ) : (
                recovered && <Badge {...RUN_LOOKS.COMPLETED} label="Recovered" />
              )}
              {onSelect && !recovered && (
                <ForOperators>
                  {retryable && (
                    <Button onClick={() => onSelect({ action: 'replay', id, message, category })}>Replay</Button>
                  )}
                  <Button onClick={() => onSelect({ action: 'dismiss', id, message, category })}>Dismiss</Button>
                </ForOperators>
              )}
            </span>
            {dismissal.dismissedAt && (
              <p className="wrap-anywhere w-full text-muted">
                Dismissed by {dismissal.dismissedBy} <Ago at={dismissal.dismissedAt} />:{' '}
                <span className="text-ink">{dismissal.dismissReason}</span>
              </p>
            )}
          </li>
        ),
      )}
    </ul>
  );
}

function Context({ id }: { id: string }): ReactNode {
  return (
    <Loaded query={useAnswer(ContextQuery, { id })}>
      {({ deadLetter }) => <Value label="the context" value={deadLetter?.context} />}
    </Loaded>
  );
}
