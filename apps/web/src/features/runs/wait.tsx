import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Code } from '../../ui/sentence.tsx';
import { Countdown } from '../../ui/time.tsx';

export const WaitFragment = graphql(`fragment Wait on Wait { nodeId kind event key queue until }`);

export type Wait = ResultOf<typeof WaitFragment>;

/** Whether it ends with no person and no repair. */
export function isRoutine({ kind }: Pick<Wait, 'kind'>): boolean {
  return kind === 'TIME' || kind === 'EVENT' || kind === 'WORKER';
}

/** What a routine wait is for and when it ends, as the rest of a sentence whose subject is its node. */
export function WaitsFor({ wait: { kind, event, key, queue, until } }: { wait: Wait }): ReactNode {
  const end = until && <Countdown to={until} />;
  if (kind === 'TIME') return <>goes on {end}</>;
  return (
    <>
      waits for {kind === 'EVENT' ? 'the event' : 'a worker on'} <Code>{event ?? queue}</Code>
      {key !== null && (
        <>
          {' '}
          with the key <Code>{key}</Code>
        </>
      )}
      {end && <>, and times out {end}</>}
    </>
  );
}
