import { shorten } from '../../lib/format.ts';

const MOST_ALTERNATIVES = 3;
const LONGEST = 44;

/** What stands at one place in the ids, or `undefined` if that is too varied to say. */
function summarise(parts: string[]): string | undefined {
  const distinct = [...new Set(parts)];
  if (distinct.length === 1) return distinct[0];
  if (distinct.every((part) => /^\d+$/.test(part))) {
    distinct.sort((a, b) => Number(a) - Number(b));
    return `[${distinct[0]}–${distinct.at(-1)}]`;
  }
  return distinct.length <= MOST_ALTERNATIVES ? `[${distinct.join(',')}]` : undefined;
}

/** Names a set of nodes by the pattern of their ids, as `[us,eu]_day[1–7]`, or else by the first and the last. */
export function foldTitle(ids: readonly string[]): string {
  const split = ids.map((id) => id.match(/\d+|\p{L}+|./gu) ?? []);
  const [first = []] = split;
  const parts = split.every(({ length }) => length === first.length)
    ? first.map((_, place) => summarise(split.map((each) => each[place] ?? '')))
    : [undefined];
  const pattern = parts.join('');
  if (!parts.includes(undefined) && pattern.length <= LONGEST) return pattern;
  return [ids[0], ids.at(-1)].map((id = '') => shorten(id, LONGEST / 2 - 2)).join(' … ');
}
