import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runTopic } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatCost, formatNumber, plural } from '../../lib/format.ts';
import { isRecord } from '../../lib/json.ts';
import { Button } from '../../ui/button.tsx';
import { Section } from '../../ui/card.tsx';
import { FileChips } from '../../ui/file-chips.tsx';
import { PagerFragment } from '../../ui/pager.tsx';
import { Loaded } from '../../ui/states.tsx';
import { label } from '../../words/labels.ts';
import { ConversationRunFragment } from './decisions.tsx';
import { Message } from './message.tsx';
import { Turn, TurnFragment } from './turn.tsx';

const PAGE = 10;

const ConversationQuery = graphql(
  `query Conversation($runId: ID!, $id: String!, $first: Int, $after: String, $last: Int, $before: String) {
    run(id: $runId) {
      ...ConversationRun
      node(id: $id) {
        conversation {
          prompt costUsd costKnown tokens
          opening: turns(first: 1) { nodes { node { attempt(number: 1) { sent } } } }
          turns(first: $first, after: $after, last: $last, before: $before) {
            totalCount pageInfo { ...Pager } nodes { ...Turn }
          }
        }
      }
    }
  }`,
  [ConversationRunFragment, PagerFragment, TurnFragment],
);

type ConversationData = NonNullable<
  NonNullable<NonNullable<ResultOf<typeof ConversationQuery>['run']>['node']>['conversation']
>;
type Paging = { first: number; after?: string | null } | { last: number; before?: string | null };

/** What an agent has said and done, a page of turns at a time. It opens on the latest, and follows them. */
export function Conversation({ runId, agentId }: { runId: string; agentId: string }): ReactNode {
  const [paging, setPaging] = useState<Paging>({ last: PAGE });
  return (
    <Loaded query={useLive(ConversationQuery, { runId, id: agentId, ...paging }, [runTopic(runId)])}>
      {({ run }) => {
        const conversation = run?.node?.conversation;
        if (!run || !conversation) return null;
        const { turns, tokens, costUsd, costKnown } = conversation;
        const totals = [plural(turns.totalCount, 'turn'), plural(tokens, 'token'), formatCost(costUsd, costKnown)];
        return (
          <Section title="Conversation" note={turns.totalCount > 0 && totals.join(' · ')}>
            {turns.totalCount === 0 && <p className="text-muted">It has not begun.</p>}
            <Opening {...conversation} />
            {turns.totalCount > turns.nodes.length && <Pages turns={turns} onChange={setPaging} />}
            <ol aria-label="Turns" className="mt-1 flex flex-col gap-4 empty:hidden">
              {turns.nodes.map((turn) => (
                <Turn key={turn.number} turn={turn} run={run} />
              ))}
            </ol>
          </Section>
        );
      }}
    </Loaded>
  );
}

/** The earlier messages, the prompt and its files, as the first turn sent them. */
function Opening({ prompt, opening }: ConversationData): ReactNode {
  const sent = opening.nodes[0]?.node.attempt?.sent;
  const { messages, files } = isRecord(sent) ? sent : { messages: [], files: [] };
  return (
    <>
      {(Array.isArray(messages) ? messages : []).filter(isRecord).map(({ role, content }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a message has no identity but its place
        <Message key={place} from={`Earlier · ${label(String(role))}`} text={String(content)} />
      ))}
      {prompt !== null && (
        <Message from="Prompt" text={prompt}>
          <FileChips value={files} />
        </Message>
      )}
    </>
  );
}

function Pages({ turns, onChange }: Pick<ConversationData, 'turns'> & { onChange(paging: Paging): void }): ReactNode {
  const { nodes, totalCount, pageInfo } = turns;
  const [from, to] = [nodes[0]?.number ?? 0, nodes.at(-1)?.number ?? 0];
  const [isFirst, isLast] = [from === 1, to === totalCount];
  const earlier = from > PAGE ? { last: PAGE, before: pageInfo.startCursor } : { first: PAGE };
  const later = to + PAGE < totalCount ? { first: PAGE, after: pageInfo.endCursor } : { last: PAGE };
  return (
    <div className="flex items-center gap-1 text-muted text-xs">
      <span className="grow">
        Turns {formatNumber(from)} to {formatNumber(to)} of {formatNumber(totalCount)}
      </span>
      <Button
        icon={ChevronFirst}
        aria-label="First turns"
        disabled={isFirst}
        onClick={() => onChange({ first: PAGE })}
      />
      <Button icon={ChevronLeft} aria-label="Earlier turns" disabled={isFirst} onClick={() => onChange(earlier)} />
      <Button icon={ChevronRight} aria-label="Later turns" disabled={isLast} onClick={() => onChange(later)} />
      <Button icon={ChevronLast} aria-label="Latest turns" disabled={isLast} onClick={() => onChange({ last: PAGE })} />
    </div>
  );
}
