import { Search } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { useUrl } from '../../lib/url.ts';
import { SimulatedBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { useIsSimulated } from '../../ui/simulated.tsx';
import { isTroubled } from '../graph/drawn-node.ts';
import { fold } from '../graph/fold.ts';
import { GraphCanvas } from '../graph/graph-canvas.tsx';
import { makerOf } from '../graph/versions.ts';
import { drawRun } from './draw-run.ts';
import { FoldPanel } from './fold-panel.tsx';
import { NodePanel } from './node-panel.tsx';
import { WithPanel } from './side-panel.tsx';
import { StoryPanel } from './story-panel.tsx';
import type { Run } from './use-run.ts';

const EVERY_NODE = '*';

export function GraphTab({ run }: { run: Run }): ReactNode {
  const url = useUrl();
  const asked = Number(url.get('version'));
  const version = Number.isInteger(asked) && asked >= 0 && asked < run.graphVersion ? asked : undefined;
  const nodes = useMemo(() => drawRun(run, version), [run, version]);
  const boxes = useMemo(
    () => fold(nodes, ({ status, cause, repair }) => isTroubled(status) || Boolean(cause) || repair === 'Repaired'),
    [nodes],
  );
  const boxWith = (id?: string): (typeof boxes)[number] | undefined =>
    boxes.find(({ members }) => members.some((member) => member.id === id));
  const [nodeId, foldId] = [url.get('node'), url.get('fold')];
  const listed = foldId === EVERY_NODE ? nodes : boxWith(foldId)?.members;
  const isSimulated = useIsSimulated();
  const panel = nodeId ? (
    <NodePanel key={nodeId} run={run} id={nodeId} />
  ) : listed ? (
    <FoldPanel key={foldId} nodes={listed} />
  ) : (
    <StoryPanel run={run} />
  );
  return (
    <WithPanel panel={panel}>
      <div className="relative grow">
        <GraphCanvas
          boxes={boxes}
          selected={boxWith(nodeId ?? foldId)?.id}
          onSelect={({ members }) =>
            url.go({ node: null, fold: null, [members.length > 1 ? 'fold' : 'node']: members[0]?.id })
          }
        />
        <div className="absolute right-3 bottom-3 flex items-center gap-2">
          {nodes.some(({ caption }) => isSimulated(caption)) && <SimulatedBadge />}
          <Button icon={Search} aria-label="Find a node" onClick={() => url.go({ node: null, fold: EVERY_NODE })} />
        </div>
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
