import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { plural } from '../../lib/format.ts';
import { runHref } from '../../lib/url.ts';
import { State } from '../../ui/badge.tsx';
import { Cost } from '../../ui/cost.tsx';
import { Link } from '../../ui/link.tsx';
import { ModelName } from '../../ui/simulated.tsx';
import { NODE_LOOKS } from '../../words/looks.ts';
import { NodeStateFragment, stateIn } from '../run/node-state.ts';
import { type ConversationRun, Decisions } from './decisions.tsx';
import { LiveText } from './live-text.tsx';
import { Message, Prose } from './message.tsx';
import { ToolCall, ToolCallFragment } from './tool-call.tsx';

export const TurnFragment = graphql(
  `fragment Turn on Turn {
    number remark model text costUsd costKnown tokens
    node { ...NodeState }
    calls { ...ToolCall }
  }`,
  [NodeStateFragment, ToolCallFragment],
);

export function Turn({ turn, run }: { turn: ResultOf<typeof TurnFragment>; run: ConversationRun }): ReactNode {
  const { number, remark, model, text, costUsd, costKnown, tokens, node, calls } = turn;
  const state = stateIn(run)(node);
  return (
    <li aria-label={`Turn ${number}`} className="flex min-w-0 flex-col gap-2">
      {remark && <Message from="The model was told" text={remark} />}
      <div className="flex flex-wrap items-center gap-x-2 text-muted text-xs">
        <Link href={runHref(run.id, node.id)} className="link py-0.75 font-medium text-ink">
          Turn {number}
        </Link>
        {model && <ModelName model={model} />}
        {state !== 'COMPLETED' && <State {...NODE_LOOKS[state]} />}
        {tokens > 0 && (
          <span className="ml-auto tabular-nums">
            {plural(tokens, 'token')} · <Cost usd={costUsd} known={costKnown} />
          </span>
        )}
      </div>
      {text === null ? <LiveText nodeId={node.id} /> : text && <Prose text={text} label="the reply" />}
      <Decisions run={run} nodeId={node.id} />
      {calls.length > 0 && (
        <ol className="divide-y rounded-lg border">
          {calls.map((call, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a call has no identity but its place in the reply
            <ToolCall key={place} call={call} run={run} />
          ))}
        </ol>
      )}
    </li>
  );
}
