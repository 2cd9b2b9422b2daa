import type { ReactNode } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { Facts } from '../../ui/card.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { type ExchangePart, partsOf } from './exchange-parts.ts';

const ExchangeQuery = graphql(`
  query Exchange($runId: ID!, $nodeId: String!, $number: Int!) {
    run(id: $runId) { node(id: $nodeId) { attempt(number: $number) { sent received finishedAt } } }
  }
`);

/** What one attempt sent and got back, live. */
export function Exchange({ runId, nodeId, number }: { runId: string; nodeId: string; number: number }): ReactNode {
  return (
    <Loaded query={useLive(ExchangeQuery, { runId, nodeId, number }, [runTopic(runId)])}>
      {({ run }) => {
        const { sent, received, finishedAt } = run?.node?.attempt ?? {};
        return (
          <>
            <Side title="Sent" parts={partsOf(sent)} empty="No request is on record." />
            <Side
              title="Received"
              parts={partsOf(received)}
              empty={finishedAt ? 'No reply is on record.' : 'Nothing yet.'}
            />
          </>
        );
      }}
    </Loaded>
  );
}

function Side({ title, parts, empty }: { title: string; parts: ExchangePart[]; empty: string }): ReactNode {
  const facts = parts.filter(({ form }) => form === 'fact');
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2">
      <h4 className="font-medium">{title}</h4>
      {parts.length === 0 && <p className="text-muted">{empty}</p>}
      {facts.length > 0 && <Facts facts={Object.fromEntries(facts.map(({ name, value }) => [name, String(value)]))} />}
      {parts
        .filter(({ form }) => form !== 'fact')
        .map(({ name, value, form }) => (
          <div key={name} className="flex flex-col gap-0.5">
            <p className="text-muted text-xs">{name}</p>
            <Value label={`the ${name.toLowerCase()}`} value={value} fromEnd={form === 'log'} />
          </div>
        ))}
    </section>
  );
}
