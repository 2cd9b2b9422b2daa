import { FoldVertical, Search, UnfoldVertical } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { sum } from '../../lib/collections.ts';
import { useUrl } from '../../lib/url.ts';
import { SimulatedBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { useIsSimulated } from '../../ui/simulated.tsx';
import { type DrawnNode, isTroubled, weightOf } from './drawn-node.ts';
import { type Box, fold } from './fold.ts';
import { GraphCanvas } from './graph-canvas.tsx';
import { NodeList } from './node-list.tsx';

const EVERY_NODE = '*';
/** The most waves that can be laid out without a noticeable wait. */
const MOST_UNFOLDED = 120;

interface GraphProps {
  nodes: readonly DrawnNode[];
  /** A node's id. It is taken out of its fold, and brought into view. */
  selected?: string;
  onSelect(id: string): void;
}

function boxWith(boxes: Box<DrawnNode>[], id?: string): Box<DrawnNode> | undefined {
  return boxes.find(({ members }) => members.some((member) => member.id === id));
}

function boxesOf(nodes: readonly DrawnNode[], selected?: string, mostRows?: number): Box<DrawnNode>[] {
  const boxes = fold(nodes, weightOf, mostRows);
  if ((boxWith(boxes, selected)?.members.length ?? 1) === 1) return boxes;
  return fold(nodes, (node) => (node.id === selected ? Number.MAX_VALUE : weightOf(node)), mostRows);
}

/** A graph of any size. It fills its positioned parent, and opens on what is wrong, or else whole. */
export function Graph({ nodes, selected, onSelect }: GraphProps): ReactNode {
  const url = useUrl();
  const unfolded = url.get('waves') === 'all';
  const boxes = useMemo(
    () => boxesOf(nodes, selected, unfolded ? MOST_UNFOLDED : undefined),
    [nodes, selected, unfolded],
  );
  // Counts the finds, so that finding the selected node again brings it back into view.
  const [finds, setFinds] = useState(0);
  const foldId = url.get('fold');
  const listed = foldId === EVERY_NODE ? { title: 'The whole graph', members: nodes } : boxWith(boxes, foldId);
  const [worst] = nodes.filter(({ status }) => isTroubled(status)).sort((a, b) => weightOf(b) - weightOf(a));
  const banded = sum(boxes, ({ waves }) => (waves > 1 ? waves : 0));
  const isSimulated = useIsSimulated();
  const choose = (id: string): void => {
    if (foldId) url.set({ fold: null });
    onSelect(id);
  };
  return (
    <>
      <GraphCanvas
        boxes={boxes}
        selected={(boxWith(boxes, foldId) ?? boxWith(boxes, selected))?.id}
        focus={boxWith(boxes, selected ?? worst?.id)?.id}
        request={`${finds} ${unfolded}`}
        onSelect={({ id, members }) => (members.length > 1 ? url.set({ fold: members[0]?.id }) : choose(id))}
      />
      <div className="absolute right-3 bottom-3 flex items-center gap-1">
        {nodes.some(({ caption }) => isSimulated(caption)) && <SimulatedBadge />}
        {unfolded && (
          <Button icon={FoldVertical} aria-label="Fold the waves" onClick={() => url.set({ waves: null })} />
        )}
        {!unfolded && banded > 0 && banded + boxes.length <= MOST_UNFOLDED && (
          <Button icon={UnfoldVertical} aria-label="Show every wave" onClick={() => url.set({ waves: 'all' })} />
        )}
        <Button icon={Search} aria-label="Find a node" onClick={() => url.set({ fold: EVERY_NODE })}>
          Find
        </Button>
      </div>
      {listed && (
        <NodeList
          key={foldId}
          title={listed.title}
          nodes={listed.members}
          onChoose={(id) => {
            setFinds(finds + 1);
            choose(id);
          }}
          onClose={() => url.set({ fold: null })}
        />
      )}
    </>
  );
}
