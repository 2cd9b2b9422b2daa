import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isMapping, Spelled } from './spelled.ts';
import { quote, suggest } from './wording.ts';

/** Far more than any file needs, and far less than the stack holds. */
const DEEPEST = 500;

export interface TreeRules {
  /** How much, roughly in bytes, aliases may stand for. */
  aliasBytes: number;
  report(offset: number, message: string | (() => string)): void;
}

/**
 * Plain data from a YAML tree, in linear time. The library's own conversion searches the document for each alias and
 * each key, and forgets how numbers were spelled.
 */
export class TreeReader {
  readonly #rules: TreeRules;
  readonly #anchors = new Map<string, { value: unknown; weight: number }>();
  #weight = 0;
  #aliasWeight = 0;

  constructor(rules: TreeRules) {
    this.#rules = rules;
  }

  read(node: ParsedNode | null, depth = 0): unknown {
    if (node === null) return null;
    if (depth > DEEPEST) return this.#refuse(node, 'This is nested past the limit.');
    if (isAlias(node)) return this.#expand(node, node.source);
    const before = this.#weight;
    this.#weight += 2 + (isScalar(node) ? node.source.length : 0);
    let value: unknown;
    if (isMap(node)) value = this.#readMap(node, depth);
    else value = isSeq(node) ? node.items.map((item) => this.read(item, depth + 1)) : readScalar(node);
    if (node.anchor) this.#anchors.set(node.anchor, { value, weight: this.#weight - before });
    return value;
  }

  #expand(node: ParsedNode, name: string): unknown {
    const anchor = this.#anchors.get(name);
    if (!anchor) {
      const hint = (): string => suggest(name, this.#anchors.keys()) || ' Text that starts with * needs quotes.';
      return this.#refuse(node, () => `The alias *${name} has no anchor before it.${hint()}`);
    }
    if (this.#aliasWeight > this.#rules.aliasBytes) return null;
    this.#weight += anchor.weight;
    this.#aliasWeight += anchor.weight;
    if (this.#aliasWeight <= this.#rules.aliasBytes) return anchor.value;
    return this.#refuse(node, 'With its aliases expanded, the file is over the limit on its size.');
  }

  #readMap(node: YAMLMap.Parsed, depth: number): unknown {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    for (const { key, value } of node.items) {
      if (!isScalar(key)) return this.#refuse(node, 'A key must be text. If this is a template, put it in quotes.');
      const name = key.source;
      this.#weight += name.length;
      if (name === '<<' && key.type === 'PLAIN') merged.push(this.read(value, depth + 1));
      else if (own.has(name)) this.#refuse(key, `${quote(name)} is defined twice. Rename or remove one.`);
      else own.set(name, this.read(value, depth + 1));
    }
    for (const source of merged.flat()) {
      if (isMapping(source)) for (const [name, value] of Object.entries(source)) own.has(name) || own.set(name, value);
      else if (source !== null) this.#refuse(node, 'Only a mapping can be merged with <<.');
    }
    return Object.fromEntries(own);
  }

  #refuse(node: ParsedNode, message: string | (() => string)): null {
    this.#rules.report(node.range[0], message);
    return null;
  }
}

function readScalar({ value, source }: Scalar.Parsed): unknown {
  const hasSpelling = typeof value === 'number' || typeof value === 'boolean';
  return hasSpelling && String(value) !== source ? new Spelled(value, source) : value;
}
