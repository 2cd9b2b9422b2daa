import {
  Background,
  type Node,
  type NodeProps,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  ViewportPortal,
} from '@xyflow/react';
import '@xyflow/react/base.css';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from 'react';
import { Button } from '../../ui/button.tsx';
import type { DrawnNode } from './drawn-node.ts';
import type { Box } from './fold.ts';
import { GraphBox } from './graph-box.tsx';
import { type Layout, layOut } from './layout.ts';
import { viewportFor } from './viewport.ts';
import { Wire } from './wire.tsx';

const BOX = { width: 212, height: 56 };
const GAP = { width: 24, height: 44 };
/** Below this, names cannot be read, so a big graph opens on its top rather than whole. */
const READABLE_ZOOM = 0.66;
const SMALLEST_ZOOM = 0.1;

type BoxNode = Node<{ props: ComponentProps<typeof GraphBox> }>;

const NODE_TYPES = { box: ({ data }: NodeProps<BoxNode>): ReactNode => <GraphBox {...data.props} /> };

interface GraphCanvasProps {
  boxes: Box<DrawnNode>[];
  selected?: string;
  onSelect(box: Box<DrawnNode>): void;
}

export function GraphCanvas(props: GraphCanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

/** Laid out again only when the shape changes, and not with every change of status. */
function useLayout(boxes: Box<DrawnNode>[]): Layout {
  const shape = JSON.stringify(boxes.map(({ id, needs }) => ({ id, needs })));
  return useMemo(() => layOut(JSON.parse(shape), BOX, GAP), [shape]);
}

function Canvas({ boxes, selected, onSelect }: GraphCanvasProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const moved = useRef(false);
  const flow = useReactFlow();
  const layout = useLayout(boxes);
  const fit = (minZoom: number): void => {
    if (frame.current) flow.setViewport(viewportFor(layout, frame.current.getBoundingClientRect(), minZoom));
  };
  const fitUnlessMoved = (): void => {
    if (!moved.current) fit(READABLE_ZOOM);
  };
  const refit = useEffectEvent(fitUnlessMoved);
  useEffect(() => {
    // An observer also reports at once, which fits each new layout.
    const observer = new ResizeObserver(() => refit());
    if (frame.current && layout) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [layout]);
  const byHand = (move: () => unknown) => (): void => {
    moved.current = true;
    move();
  };
  const centre = (id: string): void => {
    const { x = 0, y = 0 } = layout.places.get(id) ?? {};
    flow.setCenter(x + BOX.width / 2, y + BOX.height / 2, { zoom: flow.getZoom() });
  };
  const nodes = boxes.map((box) => ({
    id: `box ${box.id}`,
    type: 'box',
    position: layout.places.get(box.id) ?? { x: 0, y: 0 },
    ...BOX,
    measured: BOX,
    data: { props: { box, selected: box.id === selected, onSelect: () => onSelect(box), onTab: () => centre(box.id) } },
  }));
  const added = new Set(
    boxes.flatMap(({ id, members }) => members.flatMap(({ addedNeeds }) => addedNeeds.map((need) => `${need} ${id}`))),
  );
  return (
    <div
      ref={frame}
      className="absolute inset-0 bg-sunken [--xy-background-color:transparent] [&_.react-flow]:[color-scheme:inherit]"
    >
      <ReactFlow
        aria-label="Graph"
        nodes={nodes}
        nodeTypes={NODE_TYPES}
        minZoom={SMALLEST_ZOOM}
        maxZoom={1.5}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        elementsSelectable={false}
        panActivationKeyCode={null}
        panOnScroll
        proOptions={{ hideAttribution: true }}
        onInit={fitUnlessMoved}
        onMove={(event) => {
          if (event) moved.current = true;
        }}
      >
        <Background color="var(--color-edge)" gap={20} />
        <ViewportPortal>
          <svg
            aria-hidden="true"
            width={layout.width}
            height={layout.height}
            className="pointer-events-none absolute -z-1 overflow-visible"
          >
            {layout.edges.map(({ from, to, path }) => (
              <Wire key={path} path={path} tone={added.has(`${from} ${to}`) ? 'repair' : 'neutral'} />
            ))}
          </svg>
        </ViewportPortal>
      </ReactFlow>
      {layout.omitted > 0 && (
        <p className="absolute top-2 left-3 rounded bg-sunken px-1 text-muted text-xs max-md:hidden">
          Edges that a longer path implies are not drawn.
        </p>
      )}
      <div className="absolute bottom-3 left-3 flex gap-1">
        <Button icon={Plus} aria-label="Zoom in" onClick={byHand(() => flow.zoomIn())} />
        <Button icon={Minus} aria-label="Zoom out" onClick={byHand(() => flow.zoomOut())} />
        <Button icon={Maximize} aria-label="Fit the whole graph" onClick={byHand(() => fit(SMALLEST_ZOOM))} />
      </div>
    </div>
  );
}
