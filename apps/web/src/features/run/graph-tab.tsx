import { type ReactNode, useMemo } from 'react';
import { runQuery } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useUrl } from '../../lib/url.ts';
import { Sentence } from '../../ui/sentence.tsx';
import { foldAgents } from '../agent/fold-agents.ts';
import type { DrawnNode } from '../graph/drawn-node.ts';
import { Graph } from '../graph/graph.tsx';
import { makerOf } from '../graph/versions.ts';
import { drawRun } from './draw-run.ts';
import { NodePanel } from './node-panel.tsx';
import { WithPanel } from './side-panel.tsx';
import { SummaryPanel } from './summary-panel.tsx';
import { useOutline } from './use-outline.ts';
import { GraphedFragment, type Run } from './use-run.ts';

const FindQuery = graphql(
  `query FindNodes($id: ID!, $text: String!) { run(id: $id) { findNodes(text: $text, first: 100) { ...Graphed } } }`,
  [GraphedFragment],
);

export function GraphTab({ run }: { run: Run }): ReactNode {
  const url = useUrl();
  const asked = Number(url.get('version'));
  const version = Number.isInteger(asked) && asked >= 0 && asked < run.graphVersion ? asked : undefined;
  const nodeId = url.get('node');
  const outline = useOutline(run.id, nodeId);
  const nodes = useMemo(() => drawRun(run, version, outline), [run, version, outline]);
  const folded = useMemo(() => foldAgents(nodes), [nodes]);
  const find = async (text: string): Promise<DrawnNode[]> =>
    drawRun({ ...run, nodes: (await runQuery(FindQuery, { id: run.id, text })).run?.findNodes ?? [] });
  return (
    <WithPanel
      panel={
        nodeId ? (
          <NodePanel key={nodeId} run={run} id={nodeId} state={nodes.find(({ id }) => id === nodeId)?.status} />
        ) : (
          <SummaryPanel run={run} />
        )
      }
    >
      <div className="relative grow">
        <Graph
          nodes={folded.nodes}
          find={outline?.loops.length ? find : undefined}
          selected={folded.boxes.get(nodeId ?? '') ?? nodeId}
          onSelect={(node) => url.go({ node })}
        />
      </div>
      {run.graphVersion > 0 && <VersionSlider run={run} version={version ?? run.graphVersion} />}
    </WithPanel>
  );
}

function VersionSlider({ run, version }: { run: Run; version: number }): ReactNode {
  const url = useUrl();
  const caption = makerOf(run.mutations, version)?.summary ?? 'The graph as it was written.';
  return (
    <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 border-t px-4 py-1 md:px-5">
      <input
        type="range"
        aria-label="Version of the graph"
        min={0}
        max={run.graphVersion}
        value={version}
        onChange={({ target }) => url.set({ version: target.valueAsNumber < run.graphVersion ? target.value : null })}
        className="h-6 w-36 accent-repair"
      />
      <span className="whitespace-nowrap font-medium tabular-nums">
        Version {version} of {run.graphVersion}
      </span>
      <span className="min-w-0 grow basis-48 truncate text-muted">
        <Sentence text={caption} />
      </span>
    </div>
  );
}
