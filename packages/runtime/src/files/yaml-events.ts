import { EVENT_ID, type Event, getScalarValue, parseEvents, YAMLException } from 'js-yaml';
import type { Path } from './problems.ts';

/** Far more than any file needs, and far less than the stack holds. */
const DEEPEST = 500;
/** In characters. Files that are typed by hand stay well within it. */
const MOST_REPARSED = 50_000_000;

/** A file as the flat list of events that the parser gives. They point into `text`. */
export interface Parsed {
  text: string;
  events: Event[];
}

/**
 * The text with a space where the parser misses one. People put a closing bracket under its key, as in code, where
 * YAML wants it further in. And the parser takes a tab before or within brackets for indentation, which it is not.
 */
function respaced(text: string, at: number): string | undefined {
  const tab = text.lastIndexOf('\t', at);
  if (tab >= 0 && /^\t[ [{]*$/.test(text.slice(tab, at))) return `${text.slice(0, tab)} ${text.slice(tab + 1)}`;
  return /[\]}]/.test(text.charAt(at)) ? `${text.slice(0, at)} ${text.slice(at)}` : undefined;
}

/** Throws the parser's `YAMLException`. */
export function parseYaml(original: string): Parsed {
  for (let text = original, reparsed = 0; ; reparsed += text.length) {
    try {
      return { text, events: parseEvents(text, { maxDepth: DEEPEST }) };
    } catch (error) {
      const at =
        error instanceof YAMLException && error.reason === 'deficient indentation' ? error.mark?.position : undefined;
      const mended = at === undefined || reparsed > MOST_REPARSED ? undefined : respaced(text, at);
      if (mended === undefined) throw error;
      text = mended;
    }
  }
}

/** -1 for an event that has no place, such as a value left blank. */
export function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : -1;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

/** The indexes of the events that start each item of a collection. A mapping's keys and values alternate. */
function childrenOf(events: Event[], parent: number): number[] {
  const opens = (index: number): boolean => 'start' in (events[index] ?? {});
  const children: number[] = [];
  for (let index = parent + 1, depth = opens(parent) ? 0 : -1; depth >= 0; index++) {
    if (events[index]?.type === EVENT_ID.POP) depth--;
    else if (depth === 0) children.push(index);
    if (opens(index)) depth++;
  }
  return children;
}

/** The line where the path is written, or else its longest prefix that is. */
export function lineOfPath({ text, events }: Parsed, path: Path): number {
  let node = 1;
  let offset = offsetOf(events[node]);
  for (const step of path) {
    const children = childrenOf(events, node);
    const isKey = (child: number, place: number): boolean => {
      const event = events[child];
      return place % 2 === 0 && event?.type === EVENT_ID.SCALAR && getScalarValue(text, event) === step;
    };
    const inMapping = events[node]?.type === EVENT_ID.MAPPING;
    const found = inMapping ? children.find(isKey) : children[Number(step)];
    if (found === undefined) break;
    offset = Math.max(offset, offsetOf(events[found]));
    node = inMapping ? found + 1 : found;
  }
  return lineAt(text, offset);
}
