import { Hand } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Enum, graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { href } from '../../lib/url.ts';
import { type Look, State } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { NODE_LOOKS } from '../../words/looks.ts';
import { RunLink } from '../runs/run-link.tsx';

const OutcomesQuery = graphql(`
  query ReplayOutcomes($id: ID!, $after: String) {
    replay(id: $id) {
      items(after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { status waitingOn runId message deadLetter { id workflow run { caption } } }
      }
    }
  }
`);

export const WAITS_FOR_A_PERSON: Look = { label: 'Waits for a person', tone: 'warn', icon: Hand };

const OUTCOMES: Record<Enum<'ReplayItemStatus'>, Look> = {
  PENDING: NODE_LOOKS.PENDING,
  RUNNING: NODE_LOOKS.RUNNING,
  SUCCEEDED: { ...NODE_LOOKS.COMPLETED, label: 'Recovered' },
  FAILED: { ...NODE_LOOKS.FAILED, label: 'Failed again' },
  SKIPPED: NODE_LOOKS.SKIPPED,
};

/** A page of a replay's outcomes, and on request the pages after it. */
export function Outcomes({ id, after }: { id: string; after?: string | null }): ReactNode {
  const [more, setMore] = useState(false);
  return (
    <Loaded query={useLive(OutcomesQuery, { id, after }, ['replayChanged', 'deadLetterChanged'])}>
      {({ replay }) => (
        <>
          <ul aria-label="Outcomes" className="divide-y not-first:border-t *:px-4 *:py-2 md:*:px-5">
            {replay?.items.nodes.map(({ status, waitingOn, runId, message, deadLetter }, index) => (
              <li key={deadLetter?.id ?? index} className="flex flex-wrap items-center gap-x-3">
                <span className="flex w-36">
                  <State {...(waitingOn ? WAITS_FOR_A_PERSON : OUTCOMES[status])} />
                </span>
                {runId ? <RunLink runId={runId} title={deadLetter?.workflow} /> : deadLetter?.workflow}
                <span className="max-w-full truncate empty:hidden md:max-w-64">{deadLetter?.run?.caption}</span>
                {message && (
                  <span title={message} className="min-w-0 grow basis-64 truncate text-muted">
                    <Sentence text={message} />
                  </span>
                )}
                {waitingOn && (
                  <Link href={href('/inbox/', { escalation: waitingOn })} className="link py-0.5">
                    Open in the inbox
                  </Link>
                )}
              </li>
            ))}
          </ul>
          {replay?.items.pageInfo.hasNextPage &&
            (more ? (
              <Outcomes id={id} after={replay.items.pageInfo.endCursor} />
            ) : (
              <Button onClick={() => setMore(true)} className="mx-5 my-2">
                Show more
              </Button>
            ))}
        </>
      )}
    </Loaded>
  );
}
