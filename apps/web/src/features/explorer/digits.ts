import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { parseJson } from '../../lib/json.ts';

// GraphiQL reads and prints with the built-in JSON, which takes no bigint, but writes a raw value digit for digit.
declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

function exact(value: number, source: string): unknown {
  return !Number.isSafeInteger(value) && typeof parseJson(source) === 'bigint' ? JSON.rawJSON(source) : value;
}

/** A reviver for `JSON.parse`. */
export function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && context?.source ? exact(value, context.source) : value;
}

/** The text of the variables' editor, which may have comments and trailing commas. */
export function readVariables(text: string): unknown {
  const read = (node?: Node): unknown => {
    const children = node?.children ?? [];
    if (node?.type === 'number') return exact(node.value, text.slice(node.offset, node.offset + node.length));
    if (node?.type === 'object') return Object.fromEntries(children.map((pair) => read(pair) as [string, unknown]));
    return node?.children ? children.map(read) : node && getNodeValue(node);
  };
  return read(parseTree(text, [], { allowTrailingComma: true }));
}
