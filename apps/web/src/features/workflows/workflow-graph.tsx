import { type ReactNode, useMemo } from 'react';
import { useUrl } from '../../lib/url.ts';
import { Facts } from '../../ui/card.tsx';
import { Code } from '../../ui/sentence.tsx';
import { controlFacts } from '../graph/control-facts.tsx';
import { type GraphNodeData, methodOf } from '../graph/definition.ts';
import { drawDefinition } from '../graph/drawn-node.ts';
import { Graph } from '../graph/graph.tsx';

export function WorkflowGraph({ graph }: { graph: readonly GraphNodeData[] }): ReactNode {
  const url = useUrl();
  const nodes = useMemo(() => graph.map(drawDefinition), [graph]);
  const selected = graph.find(({ id }) => id === url.get('node'));
  return (
    <>
      <div className="relative h-96">
        <Graph nodes={nodes} selected={selected?.id} onSelect={(node) => url.go({ node })} />
      </div>
      {selected && (
        <div className="border-t px-4 py-3">
          <Facts facts={{ Node: <Code>{selected.id}</Code>, Action: methodOf(selected), ...controlFacts(selected) }} />
        </div>
      )}
    </>
  );
}
