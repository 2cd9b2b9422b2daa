import { tryParseJson } from '../../values/json-values.ts';

/** A stretch of a reply that is meant as JSON, though it may not be. */
export interface Span {
  start: number;
  end: number;
}

/** A code fence with its language, or a bracket that is followed by what JSON, even faulty JSON, goes on with. */
const STARTS = /```([\w+#-]{0,20})|\{(?=\s*(["'}]|\w+\s*:|$))|\[(?=\s*([[\]{"'\d-]|(true|false|null)\b|$))/g;
const JSON_LANGUAGE = /^(json[c5l]?|js|javascript)$/i;
/** A footnote's mark or an empty box, as prose has them. */
const MARK = /^\[(\s?|\d{1,3})\]$/;

/** Where the bracket at `start` closes, or else the end of the text. */
function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at += 1) {
    const character = text[at];
    if (inString && character === '\\') at += 1;
    else if (character === '"') inString = !inString;
    else if (inString) continue;
    else if (character === '{' || character === '[') depth += 1;
    else if ((character === '}' || character === ']') && --depth === 0) return at + 1;
  }
  return text.length;
}

/** Where the fence whose contents begin at `start` closes. JSON has no line break in a string, so it is never in one. */
function endOfFence(text: string, start: number): number {
  const closing = /```[ \t]*(?=\r?\n|$)/g;
  closing.lastIndex = start;
  return closing.exec(text)?.index ?? text.length;
}

function isPartOfProse(text: string, { start, end }: Span): boolean {
  if (!MARK.test(text.slice(start, end))) return false;
  const isIntroduced = /(^|[\n:])[ \t`*]*$/.test(text.slice(Math.max(0, start - 20), start));
  return !isIntroduced || !/^[ \t.`*]*(\r?\n|$)/.test(text.slice(end, end + 20));
}

/** The outermost stretches of JSON in a text, in order: bare objects and lists, and the contents of code fences. */
export function findJson(text: string): Span[] {
  const spans: Span[] = [];
  const starts = new RegExp(STARTS);
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const language = found[1];
    if (language === undefined) {
      const span = { start: found.index, end: endOfBrackets(text, found.index) };
      if (!isPartOfProse(text, span)) spans.push(span);
      starts.lastIndex = span.end;
      continue;
    }
    const span = { start: starts.lastIndex, end: endOfFence(text, starts.lastIndex) };
    const contents = text.slice(span.start, span.end).trim();
    const looksLikeJson = /^[[{]/.test(contents) || tryParseJson(contents) !== undefined;
    if (JSON_LANGUAGE.test(language) || (language === '' && looksLikeJson)) spans.push(span);
    starts.lastIndex = span.end + '```'.length;
  }
  return spans;
}
