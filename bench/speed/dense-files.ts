// Workflow files that are as dense as they can be within a size, each in its own way.

/** The default of `limits.nodes`. */
const MOST_NODES = 50_000;

export interface DenseFile {
  extension: 'yaml' | 'json';
  /** What the server must say of it, if it is not valid. */
  fault?: RegExp;
  /** Without its `description`. */
  write(bytes: number): string;
}

/** As many parts as fit. */
function fill(bytes: number, part: (index: number) => string, most = Number.POSITIVE_INFINITY): string[] {
  const parts: string[] = [];
  for (let left = bytes; parts.length < most; ) {
    const next = part(parts.length);
    left -= next.length + 1;
    if (left < 0) break;
    parts.push(next);
  }
  return parts;
}

const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));
const id = (index: number): string => `x${index.toString(36)}`;
const before = (index: number, count: number): string[] =>
  times(Math.min(index, count), (back) => id(index - back - 1));

function yamlNodes(bytes: number, fields: (index: number) => string): string {
  return `nodes:\n${fill(bytes, (index) => `  ${id(index)}:\n    ${fields(index)}`, MOST_NODES).join('\n')}\n`;
}

function jsonNodes(bytes: number, node: (index: number) => object): string {
  return `"nodes":{${fill(bytes, (index) => `"${id(index)}":${JSON.stringify(node(index))}`, MOST_NODES)}}`;
}

function smallNode(index: number): string {
  const fields = times(23, (key) => `      k${key}: ${key}`);
  return `needs: [${before(index, 1)}]\n    run: [echo, a]\n    with:\n${fields.join('\n')}`;
}

function schemaNode(index: number): object {
  const properties = {
    [id(index)]: { type: 'string', minLength: 1, pattern: '^[a-z]+$' },
    kind: { enum: ['a', 'b', 'c'] },
    total: { type: 'number', minimum: index },
    tags: { type: 'array', items: { $ref: '#/$defs/tag' } },
  };
  const $defs = { tag: { type: 'string' } };
  return { run: ['echo'], schema: { type: 'object', properties, required: ['kind', 'total'], $defs } };
}

function templateNode(index: number): string {
  const field = (key: number): string =>
    `      k${key}: "{{ input.${id(index)}.k${key}${key % 2 ? ' | upcase' : ''} }}"`;
  return `run: [echo]\n    with:\n${times(9, field).join('\n')}`;
}

const literal = (bytes: number, item: string): string => item.repeat(bytes / item.length);

export const DENSE_FILES: Record<string, DenseFile> = {
  nodes: { extension: 'yaml', write: (bytes) => yamlNodes(bytes, smallNode) },
  edges: {
    extension: 'yaml',
    write: (bytes) => yamlNodes(bytes, (index) => `value: 1\n    needs: [${before(index, 600)}]`),
  },
  templates: { extension: 'yaml', write: (bytes) => yamlNodes(bytes, templateNode) },
  schemas: { extension: 'json', write: (bytes) => jsonNodes(bytes, schemaNode) },
  numbers: { extension: 'json', write: (bytes) => `"nodes":{"a":{"value":[${literal(bytes, '1,')}1]}}` },
  rows: { extension: 'yaml', write: (bytes) => `nodes:\n a:\n  value:\n${literal(bytes, '  - a: 1\n')}` },
  'unknown needs': {
    extension: 'json',
    fault: /Unknown node/,
    write: (bytes) => jsonNodes(bytes, (index) => ({ value: 1, needs: times(50, (need) => `y${index % 9}${need}`) })),
  },
  'not closed': {
    extension: 'yaml',
    fault: /Not valid YAML/,
    write: (bytes) => `nodes:\n a:\n  value: [${literal(bytes, 'a,')}`,
  },
};

export function textOf({ extension, write }: DenseFile, bytes: number, description: string): string {
  const body = write(bytes - 100);
  return extension === 'json' ? `{"description":"${description}",${body}}` : `description: ${description}\n${body}`;
}
