import { EVENT_ID, type Event, getScalarValue } from 'js-yaml';
import type { FieldPath } from './problems.ts';
import { isCollection, lineAt, offsetOf, type Piece } from './yaml-pieces.ts';

/** An event, and the piece that it points into. */
export interface EventInPiece {
  event: Event | undefined;
  piece: Piece;
}

/** Steps through a file's events, with one piece in memory at a time. `event` is the next, and nothing at the end. */
export class Events implements EventInPiece {
  event: Event | undefined;
  piece: Piece = { text: '', events: [], start: 0, lineShift: 0 };
  readonly #pieces: Iterator<Piece, undefined>;
  #next = 0;

  constructor(pieces: Iterator<Piece, undefined>) {
    this.#pieces = pieces;
    this.step();
  }

  get place(): EventInPiece {
    return { event: this.event, piece: this.piece };
  }

  /** The next event's text, if it is a scalar. */
  get text(): string | undefined {
    return this.event?.type === EVENT_ID.SCALAR ? getScalarValue(this.piece.text, this.event) : undefined;
  }

  step(): void {
    this.event = this.piece.events[this.#next++];
    const piece = this.event ? undefined : this.#pieces.next().value;
    if (!piece) return;
    this.piece = piece;
    this.#next = 0;
    this.step();
  }

  /** Steps past the end of a collection, if that is what comes next. */
  ends(): boolean {
    if (this.event && this.event.type !== EVENT_ID.POP) return false;
    this.step();
    return true;
  }
}

export function lineOfEvent({ event, piece }: EventInPiece, offset = offsetOf(event)): number {
  return lineAt(piece.text, offset < 0 ? piece.start : offset) + piece.lineShift;
}

/** For each path the line where it is written, or else its longest prefix that is. */
export function linesOfPaths(events: Events, paths: FieldPath[]): number[] {
  events.step();
  const firstLine = lineOfEvent(events);
  const lines = paths.map(() => firstLine);
  let unsettled = paths.length;
  /** Steps past one value. `wanted` are the indexes of the paths that lead to it. */
  const walk = (wanted: number[], depth: number): void => {
    const { event } = events;
    let left = isCollection(event) ? wanted.filter((index) => depth < (paths[index]?.length ?? 0)) : [];
    unsettled -= wanted.length - left.length;
    events.step();
    for (let item = 0; isCollection(event) && unsettled > 0 && !events.ends(); item++) {
      const inMapping = event.type === EVENT_ID.MAPPING;
      const name = inMapping ? events.text : left.length > 0 && String(item);
      const found = left.filter((index) => String(paths[index]?.[depth]) === name);
      if (found.length > 0) left = left.filter((index) => !found.includes(index));
      if (offsetOf(events.event) >= 0) for (const index of found) lines[index] = lineOfEvent(events);
      if (inMapping) walk([], depth + 1);
      walk(found, depth + 1);
    }
    unsettled -= left.length;
  };
  walk([...paths.keys()], 0);
  return lines;
}
