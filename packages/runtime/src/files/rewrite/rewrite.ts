import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, type Node, type Pair, parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { documentOf } from '../read-document.ts';
import type { SizeLimit } from '../read-text.ts';
import { isMapping } from '../spelled.ts';
import { Source } from './source.ts';

const MOST_EDITS = 200;

type Mapping = Record<string, unknown>;

/** What a file's text holds, as a workflow's reader sees it. Nothing if it is faulty or too large. */
export function contentOf(text: string, limit: SizeLimit): unknown {
  if (Buffer.byteLength(text) > limit.bytes) return undefined;
  try {
    const { value, problems } = documentOf(text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), '', limit);
    return problems.any ? undefined : value;
  } catch {
    return undefined;
  }
}

function editMapping(source: Source, map: YAMLMap, has: Mapping, wanted: Mapping): string | undefined {
  const keyOf = ({ key }: Pair): string | undefined => (isScalar(key) ? (key.source ?? String(key.value)) : undefined);
  const entries = new Map(map.items.map((entry) => [keyOf(entry), entry]));
  const differs = (key: string): boolean => !Object.hasOwn(has, key) || !isDeepStrictEqual(has[key], wanted[key]);
  const keys = Object.keys(wanted);
  const gone = Object.keys(has).filter((key) => !Object.hasOwn(wanted, key));
  // What a merge key brought in can be overridden, but not taken out.
  if (gone.some((key) => !entries.has(key))) return source.replace(map, wanted);
  // In the order of the text, so that an anchor is dealt with before its aliases.
  for (const [key, { value }] of entries)
    if (key !== undefined && Object.hasOwn(wanted, key) && differs(key))
      return edit(source, value as Node, has[key], wanted[key]);
  const added = keys.find(differs);
  if (added === undefined) return source.removeEntry(map, entries.get(gone[0]) as Pair);
  const before = keys.slice(0, keys.indexOf(added)).findLast((key) => entries.has(key));
  return source.addEntry(map, entries.get(before ?? '<<'), added, wanted[added]);
}

function editList(source: Source, list: YAMLSeq, has: unknown[], wanted: unknown[]): string | undefined {
  const items = list.items as Node[];
  const place = wanted.findIndex((item, index) => !isDeepStrictEqual(item, has[index]));
  if (wanted.length < has.length) return source.replace(list, wanted);
  const from = has.findIndex((item, index) => index > place && isDeepStrictEqual(item, wanted[place]));
  if (from >= 0) return source.swapItems(items[place] as Node, items[from] as Node);
  if (wanted.length > has.length) return source.addItem(list, wanted[place]);
  return edit(source, items[place] as Node, has[place], wanted[place]);
}

/** The text with the first difference made good. An alias is replaced, so its anchor stays as it is. */
function edit(source: Source, node: Node | null, has: unknown, wanted: unknown): string | undefined {
  if (!node) return undefined;
  if (isMap(node) && isMapping(has) && isMapping(wanted)) return editMapping(source, node, has, wanted);
  if (isSeq(node) && Array.isArray(has) && Array.isArray(wanted)) return editList(source, node, has, wanted);
  if (isScalar(node) && typeof has === 'string' && typeof wanted === 'string') {
    const [kept, longer] = [has.trimEnd(), wanted.trimEnd()];
    const isLonger = longer.length > kept.length && longer.startsWith(kept);
    const appended = isLonger ? source.append(node, longer.slice(kept.length)) : undefined;
    if (appended !== undefined) return appended;
  }
  return source.replace(node, wanted);
}

/**
 * A YAML or JSON text edited to hold `wanted`, with its comments, layout and line ends kept. The text is read again after
 * each edit, so an alias that an edit has changed by way of its anchor gets its value back. Nothing if it cannot be done.
 */
export function rewrite(original: string, wanted: unknown, limit: SizeLimit): string | undefined {
  const isJson = /^\s*\{\s*"/.test(original);
  let text: string | undefined = original;
  for (let edits = 0; text !== undefined && edits < MOST_EDITS; edits += 1) {
    const has = contentOf(text, limit);
    if (has === undefined) return undefined;
    if (isDeepStrictEqual(has, wanted)) return text;
    text = edit(new Source(text, isJson), parseDocument(text, { uniqueKeys: false }).contents, has, wanted);
  }
  return undefined;
}
