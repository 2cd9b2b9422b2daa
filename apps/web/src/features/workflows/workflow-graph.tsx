import { type ReactNode, useMemo } from 'react';
import { useUrl } from '../../lib/url.ts';
import { type Definition, methodOf } from '../graph/definition.ts';
import { Graph } from '../graph/graph.tsx';

export function WorkflowGraph({ graph }: { graph: readonly Definition[] }): ReactNode {
  const url = useUrl();
  const nodes = useMemo(
    () => graph.map((node) => ({ id: node.id, needs: node.needs, caption: methodOf(node), addedNeeds: [] })),
    [graph],
  );
  return <Graph nodes={nodes} selected={url.get('node')} onSelect={(node) => url.go({ node })} />;
}
