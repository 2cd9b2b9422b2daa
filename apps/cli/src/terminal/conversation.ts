import { type AgentReply, callIdsOf } from '@reweave/engine';
import type { RunNodeView, RunView } from '@reweave/runtime';
import { formatCost, formatExcerpt } from './format.ts';

function outcomeOf(call: RunNodeView | undefined, refusal: string | undefined): string {
  if (!call) return refusal === undefined ? 'pending' : `refused: ${formatExcerpt(refusal)}`;
  const { status, skipReason, toolError, output } = call;
  if (skipReason) return `${skipReason.toLowerCase()}: ${formatExcerpt(toolError ?? '')}`;
  if (status === 'COMPENSATED') return `${formatExcerpt(output)} (undone)`;
  return status === 'COMPLETED' ? formatExcerpt(output) : status.toLowerCase();
}

function turnLines(turn: RunNodeView, nodes: Map<string, RunNodeView>): string[] {
  const { id, status, remark, reused, tokens, costUsd, costKnown } = turn;
  const reply = turn.output as unknown as AgentReply | null;
  const facts = [
    `Turn ${turn.turn}`,
    reply ? reply.model || 'a person' : status.toLowerCase(),
    reused ? 'reused' : tokens > 0 && formatCost(costUsd, costKnown),
  ];
  const ids = reply ? callIdsOf(id, reply) : [];
  const calls = (reply?.calls ?? []).map(({ name, arguments: given, refusal }, index) => {
    const call = nodes.get(ids[index] ?? '');
    const edits = call?.edits ? ` changed to ${formatExcerpt(call.edits)}` : '';
    return `  ${formatExcerpt(name)} ${formatExcerpt(given)}${edits} → ${outcomeOf(call, refusal)}`;
  });
  return [
    ...(remark ? [`Told: ${formatExcerpt(remark)}`] : []),
    facts.filter(Boolean).join(' · '),
    ...(reply?.text ? [`  ${formatExcerpt(reply.text)}`] : []),
    ...calls,
  ];
}

/** The lines of each turn, by the id of its agent. */
export function conversationsOf({ nodes }: RunView): Map<string, string[][]> {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const conversations = new Map<string, string[][]>();
  for (const node of nodes) {
    if (node.origin !== 'TURN' || node.parent === null) continue;
    const turns = conversations.get(node.parent) ?? [];
    turns.push(turnLines(node, byId));
    conversations.set(node.parent, turns);
  }
  return conversations;
}
