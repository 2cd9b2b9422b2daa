import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { Code } from '../../ui/sentence.tsx';

export const AgentPlaceFragment = graphql(
  `fragment AgentPlace on RunNode { id origin parent turn definition { skill } }`,
);

export type AgentPlace = ResultOf<typeof AgentPlaceFragment>;

/** The agent that this node is a turn or a tool call of. */
export function agentOf(node?: AgentPlace | null): string | undefined {
  return node?.origin === 'TURN' || node?.origin === 'TOOL_CALL' ? (node.parent ?? undefined) : undefined;
}

/** Which turn or call of which agent a node is, as a sentence. Nothing for any other node. */
export function PlaceInAgent({ node }: { node?: AgentPlace | null }): ReactNode {
  const agent = agentOf(node);
  if (!node || !agent) return null;
  if (node.origin === 'TURN')
    return (
      <>
        Turn {node.turn} of the agent <Code>{agent}</Code>
      </>
    );
  return (
    <>
      A call of <Code>{node.definition.skill ?? node.id.split('/').at(-1)}</Code> by the agent <Code>{agent}</Code>, in
      turn {node.turn}
    </>
  );
}
