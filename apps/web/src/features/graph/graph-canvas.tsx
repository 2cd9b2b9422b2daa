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
import { GraphEdge } from './edge.tsx';
import { GraphBox, widthFor } from './graph-box.tsx';
import type { Rectangle } from './layout.ts';
import { type BoxShape, flatten, layOutNested, type NestedBox, type NestedLayout } from './nest.ts';
import { viewportFor } from './viewport.ts';

const BOX = { width: 212, height: 52 };
const GAP = { width: 24, height: 32 };
const SMALLEST_ZOOM = 0.02;

type BoxNode = Node<{ props: ComponentProps<typeof GraphBox> }>;

const NODE_TYPES = { box: ({ data }: NodeProps<BoxNode>): ReactNode => <GraphBox {...data.props} /> };

interface GraphCanvasProps {
  boxes: NestedBox[];
  selected?: string;
  /** The box to keep in view, until the person moves the view. */
  focus?: string;
  /** A change of it takes the view back from the person. */
  request?: string;
  onSelect(box: NestedBox): void;
  onToggle(box: NestedBox): void;
}

export function GraphCanvas(props: GraphCanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function shapeOf(box: NestedBox): BoxShape {
  return { id: box.id, needs: box.needs, width: Math.max(BOX.width, widthFor(box)), inner: box.inner?.map(shapeOf) };
}

/** Laid out again only when the shape changes, and not with every change of status. */
function useLayout(boxes: NestedBox[]): NestedLayout {
  const shape = JSON.stringify(boxes.map(shapeOf));
  return useMemo(() => layOutNested(JSON.parse(shape), BOX, GAP), [shape]);
}

function Canvas({ boxes: outermost, selected, focus, request, onSelect, onToggle }: GraphCanvasProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const moved = useRef(false);
  const flow = useReactFlow();
  const layout = useLayout(outermost);
  const boxes = flatten(outermost);
  const clicked = useRef<string>(undefined);
  const fit = (on?: string): void => {
    if (frame.current)
      flow.setViewport(viewportFor(layout, frame.current.getBoundingClientRect(), on ? headingOf(on) : undefined));
  };
  const fitUnlessMoved = (): void => {
    if (!moved.current) fit(focus);
  };
  const refit = useEffectEvent(fitUnlessMoved);
  useEffect(() => {
    // An observer also reports at once, which fits each new layout.
    const observer = new ResizeObserver(() => refit());
    if (frame.current && layout) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [layout]);
  const takeBack = useEffectEvent((_request?: string): void => {
    moved.current = false;
    fit(focus);
  });
  useEffect(() => takeBack(request), [request]);
  // A box that was clicked is in view already. One that was reached by a link, or by Back, may not be.
  useEffect(() => {
    if (selected && selected !== clicked.current) takeBack();
  }, [selected]);
  useEffect(() => {
    if (focus !== clicked.current) refit();
  }, [focus]);
  const byHand = (move: () => unknown) => (): void => {
    moved.current = true;
    move();
  };
  const placeOf = (id: string): Rectangle => layout.places.get(id) ?? { x: 0, y: 0, ...BOX };
  // An open box may be larger than the view, and its name is at its top left.
  const headingOf = (id: string): Rectangle =>
    boxes.some((box) => box.id === id && box.inner) ? { ...placeOf(id), ...BOX } : placeOf(id);
  const centre = ({ x, y, width, height }: Rectangle): void => {
    flow.setCenter(x + width / 2, y + height / 2, { zoom: flow.getZoom() });
  };
  const nodes = boxes.map((box) => {
    const { x, y, ...size } = placeOf(box.id);
    const click = (): void => {
      clicked.current = box.id;
      onSelect(box);
    };
    const props = {
      box,
      selected: box.id === selected,
      onSelect: click,
      onToggle: () => onToggle(box),
      onTab: () => centre(headingOf(box.id)),
    };
    return { id: `box ${box.id}`, type: 'box', position: { x, y }, ...size, measured: size, data: { props } };
  });
  const added = new Set(
    boxes.flatMap(({ id, members }) => members.flatMap(({ addedNeeds }) => addedNeeds.map((need) => `${need} ${id}`))),
  );
  const notTaken = new Set(
    boxes.filter(({ members }) => members.every(({ status }) => status === 'NOT_TAKEN')).map(({ id }) => id),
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
            {layout.edges.map(({ from, to, path, x, y }) => (
              <g key={`${from} ${to}`} transform={`translate(${x} ${y})`}>
                <GraphEdge
                  path={path}
                  tone={added.has(`${from} ${to}`) ? 'repair' : 'neutral'}
                  dashed={notTaken.has(from) || notTaken.has(to)}
                />
              </g>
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
        <Button icon={Maximize} aria-label="Fit the whole graph" onClick={byHand(() => fit())}>
          Fit
        </Button>
      </div>
    </div>
  );
}
