import type { FieldPath } from '../files/problems.ts';
import { messageOf, quote, suggest } from '../files/wording.ts';
import { secretFault } from '../settings/secrets.ts';
import { isTemplate, type Read } from '../templates/compile.ts';
import { readsInTemplate } from '../templates/plain-reads.ts';
import { eachText } from '../values/json-values.ts';
import { type Readable, shapesAlong, withNames, withOutput } from './readable.ts';
import type { Reading } from './reading.ts';
import { closedFields } from './shapes.ts';
import type { NodeFile } from './workflow-file.ts';

const OF_A_STEP = ['nodeId', 'attempt', 'idempotencyKey', 'draft', 'feedback'];
const WITH_ARGUMENTS = [...OF_A_STEP, 'with'];

const NONE = new Set<string>();
const PRESENCE_TEST = /\{%-?\s*(?:if|elsif|unless) needs(?:\.([^\s.%]{1,200})|\[["']([^"']{1,200})["']\])\s*-?%\}/g;

/** What each field may read beyond what its place in the file gives. */
const NAMES_BY_FIELD = Object.entries({
  with: OF_A_STEP,
  env: WITH_ARGUMENTS,
  llm: WITH_ARGUMENTS,
  run: WITH_ARGUMENTS,
  http: WITH_ARGUMENTS,
  file: WITH_ARGUMENTS,
  value: WITH_ARGUMENTS,
  sleep: WITH_ARGUMENTS,
  wait: WITH_ARGUMENTS,
  ask: WITH_ARGUMENTS,
  check: [...WITH_ARGUMENTS, 'output'],
  undo: [...WITH_ARGUMENTS, 'output'],
  merge: [...WITH_ARGUMENTS, 'parts'],
}) as [keyof NodeFile, string[]][];

const IN_ITEMS = "exists only inside a node with each, and not in that node's own if or each.";
const IN_ROUNDS = "exists only inside a node with repeat, and not in that node's own if or each.";
const WHERE_IT_EXISTS = new Map(
  Object.entries({ item: IN_ITEMS, index: IN_ITEMS, round: IN_ROUNDS, previous: IN_ROUNDS }),
);

/** Checks each template of a skill, or of what a node does for each item and round. */
export function checkMethodTemplates(written: NodeFile, at: FieldPath, readable: Readable, reading: Reading): void {
  for (const [field, names] of NAMES_BY_FIELD) {
    if (written[field] !== undefined)
      checkTemplates(written[field], [...at, field], withNames(withOutput(readable, written), ...names), reading);
  }
}

export function ofTheAction(readable: Readable): Readable {
  return withNames(readable, ...WITH_ARGUMENTS);
}

export function checkTemplates(value: unknown, at: FieldPath, readable: Readable, reading: Reading): void {
  eachText(value, (text, inner) => {
    if (!isTemplate(text)) return;
    const path = [...at, ...inner];
    const awaited = awaitedIn(text, readable);
    try {
      const reads = readsInTemplate(text).filter(({ name, key }) => !(name === 'needs' && awaited.has(key)));
      checkReads(reads, path, readable, reading);
    } catch (error) {
      reading.problems.add(path, messageOf(error));
    }
  });
}

export function checkReads(reads: Read[], at: FieldPath, readable: Readable, reading: Reading): void {
  for (const read of reads) {
    const fault = faultOf(read, readable, reading) ?? lackedField(read, readable);
    if (fault) reading.problems.add(at, fault);
  }
}

function lackedField({ path }: Read, readable: Readable): (() => string) | undefined {
  for (const [place, shape] of shapesAlong(path, readable).entries()) {
    const [key, fields] = [path[place + 1], closedFields(shape)];
    if (key === undefined || !fields || fields.includes(key)) continue;
    return () =>
      `The schema of ${path.slice(0, place + 1).join('.')} has no field ${quote(key)}, and allows no others.${suggest(key, fields)}`;
  }
  return undefined;
}

function isNode(id: string, { graphs }: Readable): boolean {
  return graphs.some((graph) => graph.has(id));
}

/** Under `{% if needs.x %}` a template makes room for an edge that a repair may add. */
function awaitedIn(text: string, readable: Readable): ReadonlySet<string | undefined> {
  if (!text.includes('{%')) return NONE;
  const ids = Array.from(text.matchAll(PRESENCE_TEST), ([, dotted, bracketed]) => dotted ?? bracketed ?? '');
  return new Set(ids.filter((id) => isNode(id, readable)));
}

function faultOf({ name, key }: Read, readable: Readable, { settings, vars }: Reading): (() => string) | undefined {
  if (!readable.names.includes(name)) return () => unknownName(name, readable);
  if (name === 'secrets' && key === undefined)
    return () => 'A template names each secret that it reads, as in secrets.MY_KEY.';
  if (key === undefined) return undefined;
  const unusable = name === 'secrets' && secretFault(key, settings.env);
  if (unusable) return () => unusable;
  if (name === 'vars' && !Object.hasOwn(vars, key))
    return () => `There is no vars.${key} in this file or in the settings.${suggest(key, Object.keys(vars))}`;
  if (name === 'with' && readable.with?.has(key) === false)
    return () => `The template reads with.${key}, which is not given.${suggest(key, readable.with ?? [])}`;
  if (name === 'needs' && readable.needs?.some((needs) => needs.has(key)) === false)
    return () => unknownNeed(key, readable);
  return undefined;
}

function unknownName(name: string, readable: Readable): string {
  if (isNode(name, readable)) return `Unknown name ${quote(name)} in a template. Did you mean needs.${name}?`;
  if (WHERE_IT_EXISTS.has(name)) return `${quote(name)} ${WHERE_IT_EXISTS.get(name)}`;
  return `Unknown name ${quote(name)} in a template.${suggest(name, readable.names)}`;
}

function unknownNeed(key: string, readable: Readable): string {
  const ids = (graphs: Readable['graphs'] = []): string[] => graphs.flatMap((graph) => [...graph.keys()]);
  if (isNode(key, readable)) {
    const whose = readable.graphs[0]?.has(key) ? "this node's needs" : 'the needs of the node around this one';
    return `The template reads needs.${key}, so add ${quote(key)} to ${whose}.`;
  }
  const dotted = ids(readable.needs).find((id) => id.startsWith(`${key}.`));
  const hint = dotted ? ` Write needs["${dotted}"].` : suggest(key, ids(readable.graphs));
  return `The template reads an unknown node, ${quote(key)}.${hint}`;
}
