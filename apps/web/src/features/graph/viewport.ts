import type { Rectangle, Size } from './layout.ts';

const MARGIN = 20;
/** The buttons lie over the frame's foot. */
const CONTROLS = 28;
/** Below this, names cannot be read. */
const READABLE_ZOOM = 0.66;
const CLOSE_ZOOM = 0.9;

/** Where a length starts, to centre a point of it in a frame with no more than the margin left empty at either end. */
function offsetOf(length: number, frame: number, point: number): number {
  if (length <= frame - 2 * MARGIN) return (frame - length) / 2;
  return Math.min(MARGIN, Math.max(frame - MARGIN - length, frame / 2 - point));
}

/** The whole graph, unless that would leave `focus` too small to read: then the part around it. */
export function viewportFor(graph: Size, frame: Size, focus?: Rectangle): { x: number; y: number; zoom: number } {
  const height = frame.height - CONTROLS;
  const whole = Math.min(1.1, (frame.width - 2 * MARGIN) / graph.width, (height - 2 * MARGIN) / graph.height);
  const zoom = focus && whole < READABLE_ZOOM ? CLOSE_ZOOM : whole;
  const centre = focus ?? { x: 0, y: 0, ...graph };
  return {
    x: offsetOf(graph.width * zoom, frame.width, (centre.x + centre.width / 2) * zoom),
    y: offsetOf(graph.height * zoom, height, (centre.y + centre.height / 2) * zoom),
    zoom,
  };
}
