import { FoldVertical, Search, UnfoldVertical } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { sum } from '../../lib/collections.ts';
import { useUrl } from '../../lib/url.ts';
import { SimulatedBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { useIsSimulated } from '../../ui/simulated.tsx';
import { type DrawnNode, isTroubled, weightOf } from './drawn-node.ts';
import { GraphCanvas } from './graph-canvas.tsx';
import { flatten, type NestedBox, nest, pathTo } from './nest.ts';
import { NodeList } from './node-list.tsx';

const EVERY_NODE = '*';
/** The most waves that can be laid out without a noticeable wait. */
const MOST_UNFOLDED = 120;

interface GraphProps {
  nodes: readonly DrawnNode[];
  /** A node's id. It is taken out of its fold, and brought into view. */
  selected?: string;
  onSelect(id: string): void;
  /** Looks among the nodes that are too many to be in `nodes`. */
  find?(text: string): Promise<DrawnNode[]>;
}

function boxWith(boxes: NestedBox[], id?: string): NestedBox | undefined {
  return boxes.find(({ members }) => members.some((member) => member.id === id));
}

/** The one that most deserves a look, if any is in trouble. Of equals the innermost, as the others only hold it. */
function worstOf(nodes: readonly DrawnNode[], byId: Map<string, DrawnNode>): DrawnNode | undefined {
  const depthOf = ({ id }: DrawnNode): number => pathTo(byId, id).length;
  const troubled = nodes.filter(({ status }) => isTroubled(status));
  return troubled.sort((a, b) => weightOf(b) - weightOf(a) || depthOf(b) - depthOf(a))[0];
}

/** A graph of any size. It fills its positioned parent, and opens on what is wrong, or else whole. */
export function Graph({ nodes, selected, onSelect, find }: GraphProps): ReactNode {
  const url = useUrl();
  const unfolded = url.get('waves') === 'all';
  // What the person has opened or closed, and what was selected then.
  const [toggles, setToggles] = useState(new Map<string, { open: boolean; under?: string }>());
  const { outermost, focusPath } = useMemo(() => {
    const byId = new Map(nodes.map((node) => [node.id, node]));
    const [toSelected = [], toWorst = []] = [selected, worstOf(nodes, byId)?.id].map((id) =>
      pathTo(byId, id).map((node) => node.id),
    );
    const isOpen = (id: string): boolean => {
      const toggle = toggles.get(id);
      if (toSelected.includes(id) && (!toggle || toggle.under !== selected)) return true;
      return toggle?.open ?? toWorst.includes(id);
    };
    const mostRows = unfolded ? MOST_UNFOLDED : undefined;
    const outermost = nest(nodes, { isOpen, pinned: new Set(toSelected), mostRows });
    return { outermost, focusPath: selected ? toSelected : toWorst };
  }, [nodes, selected, unfolded, toggles]);
  const boxes = flatten(outermost);
  // Counts the finds, so that finding the selected node again brings it back into view.
  const [finds, setFinds] = useState(0);
  const foldId = url.get('fold');
  const listed = foldId === EVERY_NODE ? { title: 'The whole graph', members: nodes } : boxWith(boxes, foldId);
  const banded = sum(boxes, ({ waves }) => (waves > 1 ? waves : 0));
  const isSimulated = useIsSimulated();
  const choose = (id: string): void => {
    if (foldId) url.set({ fold: null });
    onSelect(id);
  };
  return (
    <>
      <GraphCanvas
        boxes={outermost}
        selected={(boxWith(boxes, foldId) ?? boxWith(boxes, selected))?.id}
        focus={focusPath.map((id) => boxWith(boxes, id)).find(Boolean)?.id}
        request={`${finds} ${unfolded}`}
        onSelect={({ id, members }) => (members.length > 1 ? url.set({ fold: members[0]?.id }) : choose(id))}
        onToggle={({ id, inner }) => setToggles(new Map(toggles).set(id, { open: !inner, under: selected }))}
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
          find={foldId === EVERY_NODE ? find : undefined}
          onChoose={(id) => {
            setFinds(finds + 1);
            setToggles(new Map([...toggles].filter(([, { open }]) => open)));
            choose(id);
          }}
          onClose={() => url.set({ fold: null })}
        />
      )}
    </>
  );
}
