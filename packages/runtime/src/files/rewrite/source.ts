// The smallest edits of a YAML or JSON text. Each gives the whole new text, and leaves every other byte as it is.
import { isCollection, isMap, isPair, type Node, type Pair, type Scalar, type YAMLMap, type YAMLSeq } from 'yaml';
import { entryLines, inline, quoted } from './spell.ts';

type Item = Node | Pair;

const startOf = (item: Item): number => (isPair(item) ? startOf(item.key as Node) : (item.range?.[0] ?? 0));

export class Source {
  readonly #lineEnd: string;

  constructor(
    readonly text: string,
    private readonly isJson: boolean,
  ) {
    this.#lineEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
  }

  replace(node: Node, value: unknown): string {
    const start = startOf(node);
    const isBlock = isCollection(node) && !node.flow;
    // A block list may stand at its key's own indentation, and nothing else may.
    const gap = isBlock ? '  ' : this.text[start - 1] === ':' ? ' ' : '';
    const header = this.#isBlockText(node) ? /[ \t]+#.*/.exec(this.#restOfLine(start))?.[0] : undefined;
    return this.#splice(start, this.#endOf(node), gap + inline(value, this.isJson) + (header ?? ''));
  }

  /** Adds text after the last that is not blank, if the style of the scalar allows that in place. */
  append(node: Scalar, added: string): string | undefined {
    const end = this.#endOf(node);
    if (!this.#isBlockText(node)) {
      const isAtEnd = node.type === 'QUOTE_DOUBLE' && !/\s$/.test(String(node.value));
      return isAtEnd ? this.#splice(end - 1, end - 1, quoted(added).slice(1, -1)) : undefined;
    }
    const indent = /\n( *)\S/.exec(this.text.slice(startOf(node), end))?.[1];
    const folded = node.type === 'BLOCK_FOLDED' ? '\n' : '';
    const lines = added.replace(/\n+/g, (breaks) => breaks + folded + indent);
    return indent === undefined ? undefined : this.#splice(end, end, lines);
  }

  /** Puts an entry after that one, or first. */
  addEntry(map: YAMLMap, after: Pair | undefined, key: string, value: unknown): string {
    if (map.flow) return this.#addToFlow(map, after, `${inline(key, this.isJson)}: ${inline(value, this.isJson)}`);
    const first = startOf(map.items[0] as Pair);
    const newLine = `\n${' '.repeat(this.#columnOf(first))}`;
    const step = /^( +)[^\s#]/m.exec(this.text)?.[1] ?? '  ';
    const lines = entryLines(key, value, step).join(newLine);
    if (!after) return this.#splice(first, first, lines + newLine);
    const end = this.#endOfLine(after);
    return this.#splice(end, end, newLine + lines);
  }

  /** The mapping has another entry. */
  removeEntry(map: YAMLMap, entry: Pair): string {
    const before = map.items[map.items.indexOf(entry) - 1];
    const after = map.items[map.items.indexOf(entry) + 1];
    const start = startOf(entry);
    if (map.flow && after) return this.#splice(start, startOf(after), '');
    if (map.flow) return this.#splice(before ? this.#endOf(before) : start, this.#endOf(entry), '');
    const lineBefore = /\r?\n[^\n]*$/.exec(this.text.slice(0, start))?.index ?? 0;
    return this.#splice(lineBefore, this.#endOfLine(entry), '');
  }

  addItem(list: YAMLSeq, value: unknown): string {
    const last = list.items.at(-1) as Node | undefined;
    if (list.flow || !last) return this.#addToFlow(list, last, inline(value, this.isJson));
    const end = this.#endOfLine(last);
    return this.#splice(end, end, `\n${' '.repeat(this.#columnOf(startOf(list)))}- ${inline(value, false)}`);
  }

  /** `first` comes before `second`. An item on a line of its own takes the comment of that line along. */
  swapItems(first: Node, second: Node): string {
    const [a, b] = [this.#itemParts(first), this.#itemParts(second)];
    const [commentA, commentB] = a.isAlone && b.isAlone ? [b.comment, a.comment] : [a.comment, b.comment];
    const between = this.text.slice(a.end, b.start);
    return [this.text.slice(0, a.start), b.value, a.comma, commentA, between, a.value, b.comma, commentB]
      .join('')
      .concat(this.text.slice(b.end));
  }

  #itemParts(
    item: Node,
  ): Record<'value' | 'comma' | 'comment', string> & Record<'start' | 'end', number> & { isAlone: boolean } {
    const [start, valueEnd] = [startOf(item), this.#endOf(item)];
    const [tail = '', comma = '', comment = ''] =
      /^([ \t]*,)?([ \t]*#.*|[ \t]*)$/.exec(this.#restOfLine(valueEnd)) ?? [];
    const isAlone = tail === this.#restOfLine(valueEnd) && /^[\s-]*$/.test(this.#lineUpTo(start));
    return { start, end: valueEnd + tail.length, value: this.text.slice(start, valueEnd), comma, comment, isAlone };
  }

  #addToFlow(collection: YAMLMap | YAMLSeq, after: Item | undefined, added: string): string {
    const beside = after ?? (collection.items[0] as Item | undefined);
    const start = beside ? startOf(beside) : startOf(collection) + 1;
    if (!beside) return this.#splice(start, start, added);
    const indent = this.#lineUpTo(start);
    const isTight = this.isJson && !/\s/.test(this.text.slice(startOf(collection), start + 1)) && isMap(collection);
    const gap = indent.trim() === '' ? `\n${indent}` : isTight ? '' : ' ';
    if (!after) return this.#splice(start, start, `${added},${gap}`);
    const end = this.#endOf(after);
    const [tail, comma = ''] = (gap.startsWith('\n') && /^([ \t]*,)?[ \t]*#.*/.exec(this.#restOfLine(end))) || [];
    if (tail === undefined) return this.#splice(end, end, `,${gap}${added}`);
    return this.#splice(end, end + tail.length, `${comma ? '' : ','}${tail}${gap}${added}${comma.trim()}`);
  }

  #isBlockText(node: Node): boolean {
    return 'type' in node && (node.type === 'BLOCK_LITERAL' || node.type === 'BLOCK_FOLDED');
  }

  /** Just after its last sign, before any comment or blank line. */
  #endOf(item: Item): number {
    if (isPair(item)) return this.#endOf((item.value ?? item.key) as Node);
    if (isCollection(item) && !item.flow) return this.#endOf(item.items.at(-1) as Item);
    const end = item.range?.[1] ?? 0;
    return this.#isBlockText(item) ? this.text.slice(0, end).trimEnd().length : end;
  }

  #endOfLine(item: Item): number {
    const end = this.#endOf(item);
    return end + this.#restOfLine(end).length;
  }

  #restOfLine(at: number): string {
    return /^[^\r\n]*/.exec(this.text.slice(at))?.[0] ?? '';
  }

  #lineUpTo(at: number): string {
    return this.text.slice(this.text.lastIndexOf('\n', at - 1) + 1, at).replace('\ufeff', '');
  }

  #columnOf(at: number): number {
    return this.#lineUpTo(at).length;
  }

  #splice(start: number, end: number, added: string): string {
    return this.text.slice(0, start) + added.replaceAll('\n', this.#lineEnd) + this.text.slice(end);
  }
}
