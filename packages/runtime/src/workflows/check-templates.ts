import type { Path } from '../files/problems.ts';
import { messageOf, quote, suggest } from '../files/wording.ts';
import { secretFault } from '../settings/secrets.ts';
import { compile, isTemplate, type Read } from '../templates/compile.ts';
import { eachText } from '../values/json-values.ts';
import type { Reading } from './reading.ts';
import type { HeadFile, NodeFile } from './workflow-file.ts';

/** What a template may read. Where `needs` or `with` is absent, any key of it may be read. */
export interface Readable {
  names: string[];
  needs?: ReadonlySet<string>;
  with?: ReadonlySet<string>;
}

const OF_THE_RUN = ['runId', 'input', 'needs', 'vars', 'secrets'];
const BEFORE_WITH = [...OF_THE_RUN, 'nodeId', 'attempt', 'idempotencyKey', 'draft', 'feedback'];
const CONTEXT = [...BEFORE_WITH, 'with'];

const PRESENCE_TEST = /\{%-?\s*(?:if|elsif|unless) needs(?:\.([^\s.%]{1,200})|\[["']([^"']{1,200})["']\])\s*-?%\}/g;

const NAMES_BY_FIELD = Object.entries({
  with: BEFORE_WITH,
  env: CONTEXT,
  llm: CONTEXT,
  run: CONTEXT,
  http: CONTEXT,
  check: [...CONTEXT, 'output'],
  undo: [...CONTEXT, 'output'],
  merge: [...CONTEXT, 'parts'],
}) as [keyof NodeFile, string[]][];

/** Checks each template of a node or a skill. */
export function checkMethodTemplates(
  written: NodeFile,
  at: Path,
  keys: Omit<Readable, 'names'>,
  reading: Reading,
): void {
  for (const [field, names] of NAMES_BY_FIELD) {
    if (written[field] !== undefined) checkTemplates(written[field], [...at, field], { ...keys, names }, reading);
  }
}

export function checkHeadTemplates({ title, output }: HeadFile, reading: Reading): void {
  checkTemplates(title, ['title'], { names: ['input', 'vars'] }, reading);
  checkTemplates(output, ['output'], { names: OF_THE_RUN, needs: reading.nodeIds }, reading);
}

function checkTemplates(value: unknown, at: Path, readable: Readable, reading: Reading): void {
  eachText(value, (text, inner) => {
    if (!isTemplate(text)) return;
    const path = [...at, ...inner];
    const awaited = awaitedIn(text, reading);
    try {
      for (const read of compile(text).reads) {
        const fault = faultOf(read, readable, reading);
        if (fault && !(read.name === 'needs' && awaited.has(read.key))) reading.problems.add(path, fault);
      }
    } catch (error) {
      reading.problems.add(path, messageOf(error));
    }
  });
}

/** Under `{% if needs.x %}` a template makes room for an edge that a repair may add. */
function awaitedIn(text: string, { nodeIds }: Reading): Set<string | undefined> {
  const ids = Array.from(text.matchAll(PRESENCE_TEST), ([, dotted, bracketed]) => dotted ?? bracketed ?? '');
  return new Set(ids.filter((id) => nodeIds.has(id)));
}

function faultOf(
  { name, key }: Read,
  readable: Readable,
  { nodeIds, settings, vars }: Reading,
): (() => string) | undefined {
  if (!readable.names.includes(name)) {
    const hint = (): string => (nodeIds.has(name) ? ` Did you mean needs.${name}?` : suggest(name, readable.names));
    return () => `Unknown name ${quote(name)} in a template.${hint()}`;
  }
  if (name === 'secrets' && key === undefined)
    return () => 'A template names each secret that it reads, as in secrets.MY_KEY.';
  const unusable = name === 'secrets' && secretFault(key ?? '', settings.env);
  if (unusable) return () => unusable;
  if (name === 'vars' && key !== undefined && !Object.hasOwn(vars, key))
    return () => `There is no vars.${key} in this file or in the settings.${suggest(key, Object.keys(vars))}`;
  const known = name === 'needs' || name === 'with' ? readable[name] : undefined;
  if (!known || key === undefined || known.has(key)) return undefined;
  if (name === 'with') return () => `The template reads with.${key}, which is not given.${suggest(key, known)}`;
  if (nodeIds.has(key)) return () => `The template reads needs.${key}, so add ${quote(key)} to this node's needs.`;
  return () => {
    const dotted = [...known].find((id) => id.startsWith(`${key}.`));
    return `The template reads an unknown node, ${quote(key)}.${dotted ? ` Write needs["${dotted}"].` : suggest(key, nodeIds)}`;
  };
}
