// The parser gives all its events at once, and those of a dense text take fifty times its size. So a long text is parsed
// in pieces. Each is made whole by a stand-in entry at either end, with the keys and brackets that lead to it.
import { COLLECTION_STYLE, EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { type YamlCut, yamlCutsOf } from './yaml-cuts.ts';

/** Far more than any file needs, and far less than the stack holds. */
const DEEPEST = 500;
/** In characters. Files that are typed by hand stay well within it. */
const MOST_REPARSED = 50_000_000;
/** The events of a piece this long are garbage before they grow old. */
const PIECE_LENGTH = 16_384;

export interface Piece {
  /** What the events point into, stand-ins included. */
  text: string;
  /** Only those of the file's own text. */
  events: Event[];
  /** Where the stand-in at its start ends. */
  start: number;
  /** What makes a line of `text` a line of the file. */
  lineShift: number;
}

/** Why the text is not YAML. */
export class SyntaxFault extends Error {
  constructor(
    reason: string,
    readonly line: number,
    /** How far from the end of what was parsed. */
    readonly rest = 0,
  ) {
    super(reason);
  }
}

type Collection = Extract<Event, { start: number }>;

/** The text that opens, and has one entry in, the collections that are open at a cut. */
interface Lead {
  text: string;
  depth: number;
  lineShift: number;
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let end = text.indexOf('\n'); end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
  return line;
}

/** -1 for an event that has no place, such as a value left blank. */
export function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : -1;
}

export function isCollection(event: Event | undefined): event is Collection {
  return event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE;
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

function parse(original: string, { lineShift }: Lead, spent: { reparsed: number }): Piece | SyntaxFault {
  for (let text = original; ; spent.reparsed += text.length) {
    try {
      return { text, events: parseEvents(text, { maxDepth: DEEPEST }), start: 0, lineShift };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const { position = 0, line = 0 } = error.mark ?? {};
      const mayMend = error.reason === 'deficient indentation' && spent.reparsed <= MOST_REPARSED;
      const mended = mayMend ? respaced(text, position) : undefined;
      if (mended === undefined) return new SyntaxFault(error.reason, line + 1 + lineShift, text.length - position);
      text = mended;
    }
  }
}

function tailOf({ line, brackets }: YamlCut): string {
  if (line) return `${' '.repeat(line.column)}${line.isItem ? '- k' : 'k: k'}`;
  const closing = brackets.map((bracket) => (bracket === '[' ? ']' : '}')).reverse();
  return `${brackets.at(-1) === '[' ? 'k' : 'k: k'}${closing.join('')}`;
}

function leadOf(open: Collection[], text: string): string {
  let lead = '';
  for (const [depth, { type, style, start }] of open.entries()) {
    const [isList, isLast] = [type === EVENT_ID.SEQUENCE, depth === open.length - 1];
    if (style === COLLECTION_STYLE.FLOW) {
      lead += `${isList ? '[' : '{k: '}${isLast ? 'k,' : ''}`;
    } else {
      const indent = ' '.repeat(start - (start > 0 ? text.lastIndexOf('\n', start - 1) + 1 : 0));
      lead += `${indent}${isList ? '-' : 'k:'}${isLast ? ' k' : ''}\n`;
      if (open[depth + 1]?.style === COLLECTION_STYLE.FLOW) lead += `${indent} `;
    }
  }
  return lead;
}

/** Takes the stand-in off the piece's end, and gives the next one's lead. Nothing if it was not read as one more entry. */
function dropTail({ text, events, lineShift }: Piece, tail: string, cut: YamlCut): Lead | undefined {
  const tailStart = text.length - tail.length;
  const last = events.findLastIndex(({ type }) => type !== EVENT_ID.POP);
  if (offsetOf(events[last]) !== text.lastIndexOf('k')) return undefined;
  const open: Collection[] = [];
  for (const event of events.slice(0, last)) {
    if (isCollection(event)) open.push(event);
    else if (event.type === EVENT_ID.POP) open.pop();
  }
  const innermost = open.at(-1);
  const inBrackets = open.filter(({ style }) => style === COLLECTION_STYLE.FLOW);
  if (!innermost || innermost.start >= tailStart || inBrackets.length !== cut.brackets.length) return undefined;
  events.length = innermost.type === EVENT_ID.MAPPING ? last - 1 : last;
  const lead = leadOf(open, text);
  return { text: lead, depth: open.length, lineShift: lineShift + lineAt(text, tailStart) - lineAt(lead, lead.length) };
}

function withoutLead(piece: Piece, lead: Lead): Piece {
  if (lead.depth === 0) return piece;
  const start = lead.text.length - 1;
  const own = piece.events.findIndex((event) => offsetOf(event) === start - 1) + 1;
  if (piece.events.slice(0, own).filter(isCollection).length !== lead.depth)
    throw new SyntaxFault('a key must be text', lineAt(piece.text, start) + piece.lineShift);
  return { ...piece, events: piece.events.slice(own), start };
}

/** Their events, one after another, are those of the whole text. It throws a `SyntaxFault` on reaching one. */
export function* piecesOf(text: string, length = PIECE_LENGTH): Generator<Piece> {
  const spent = { reparsed: 0 };
  let lead: Lead = { text: '', depth: 0, lineShift: 0 };
  let [from, due] = [0, 0];
  for (const cut of yamlCutsOf(text, length)) {
    if (cut.at < due) continue;
    const tail = tailOf(cut);
    const piece = parse(lead.text + text.slice(from, cut.at) + tail, lead, spent);
    if (piece instanceof SyntaxFault && piece.rest > tail.length + 1) throw piece;
    const next = piece instanceof SyntaxFault ? undefined : dropTail(piece, tail, cut);
    if (next) {
      yield withoutLead(piece as Piece, lead);
      [lead, from] = [next, cut.at];
    } else {
      // Each try is twice as long as the last, so that wrong guesses cost no more than one more reading.
      due = 2 * cut.at - from;
    }
  }
  const last = parse(lead.text + text.slice(from), lead, spent);
  if (last instanceof SyntaxFault) throw last;
  yield withoutLead(last, lead);
}
