import type { Size } from './layout.ts';

const MARGIN = 28;
/** The zoom buttons lie over the frame's foot. */
const CONTROLS = 28;

/** Centres a graph in a frame. One that does not fit at `minZoom` starts from its top. */
export function viewportFor(graph: Size, frame: Size, minZoom: number): { x: number; y: number; zoom: number } {
  const fitting = Math.min((frame.width - MARGIN) / graph.width, (frame.height - CONTROLS - 2 * MARGIN) / graph.height);
  const zoom = Math.max(minZoom, Math.min(1.1, fitting));
  return {
    x: (frame.width - graph.width * zoom) / 2,
    y: Math.max(MARGIN, (frame.height - CONTROLS - graph.height * zoom) / 2),
    zoom,
  };
}
