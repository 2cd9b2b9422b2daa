// Follows a value back from a step's context to where it came into the run.
import { childrenOf, definitionOf, fileOf, isDone, lineOf, nodeOf, parentOf, sourcesOf } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { localNameOf } from '../../model/ids.ts';
import type { Path } from '../../model/job.ts';
import { type Json, stringifyJson } from '../../model/json.ts';
import { callsModels, leavesEffect } from '../../model/method.ts';
import {
  argumentTemplatesOf,
  leavesOf,
  pathsGivenTo,
  pathsReadBy,
  type Reader,
  storedContextOf,
  valueAt,
} from './reads.ts';

/** `path` leads to the value within that output or that input. */
export type ValueOrigin =
  | { type: 'model' | 'step' | 'person'; node: Instance; path: Path }
  | { type: 'input' | 'file'; node?: undefined; path: Path };

/** Where a template is rendered: at a node, or in the `output` of a graph, which with no node is the run's own. */
export type TemplatePlace = { type: 'node'; node: Instance } | { type: 'graph'; node?: Instance };

/** A path into the context of a place, or into the output of a node. */
type Lead = (TemplatePlace | { type: 'output'; node: Instance }) & { path: Path };
type Found = (Lead | ValueOrigin)[];

const FILE: ValueOrigin = { type: 'file', path: [] };
/** A value is not followed through more steps and fields than this. */
const MOST_LEADS = 10_000;

const outputOf = (node: Instance, path: Path): Lead => ({ type: 'output', node, path });
const isOrigin = (found: Lead | ValueOrigin): found is ValueOrigin => !['node', 'graph', 'output'].includes(found.type);

/** The children of an instance, or of the run, that are done. Helpers are left out. */
function membersOf(state: RunState, parent: Instance | undefined): Instance[] {
  const all = parent ? childrenOf(state, parent) : state.workflow.nodes.map(({ id }) => nodeOf(state, id));
  return all.filter((node) => node.origin !== 'repair' && isDone(node));
}

function inTemplate(reader: Reader, place: TemplatePlace, template: Json | undefined, path: Path): Found {
  const [key, ...rest] = path;
  if (typeof template === 'object' && template !== null) {
    const parts = key === undefined ? Object.values(template) : [valueAt(template, [key])];
    return parts.flatMap((part) => inTemplate(reader, place, part, rest));
  }
  const reads = typeof template === 'string' ? reader.render.reads(template) : [];
  if (reads.length === 0) return [FILE];
  return reads.map((read) => ({ ...place, path: read.isCopy ? [...read.path, ...path] : read.path }));
}

/** The outputs of these nodes, under their names. Of two with one name, the first hides the other. */
function inOutputs(nodes: Instance[], [name, ...rest]: Path): Found {
  if (name === undefined) return nodes.map((node) => outputOf(node, []));
  const named = nodes.find(({ spec }) => localNameOf(spec.standsFor ?? spec.id) === name);
  return named ? [outputOf(named, rest)] : [];
}

function neededBy(state: RunState, { spec: { id } }: Instance): Instance[] {
  const file = fileOf(state, id);
  return sourcesOf(state, id)
    .map((source) => nodeOf(state, source))
    .filter(({ spec, origin }) => origin !== 'round' && fileOf(state, spec.id) === file);
}

function inArguments(reader: Reader, node: Instance, path: Path): Found {
  if (valueAt(node.grant?.edits, path.slice(0, 1)) !== undefined && path.length > 0)
    return [{ type: 'person', node, path }];
  return inTemplate(reader, { type: 'node', node }, argumentTemplatesOf(node.spec), path);
}

function inContext(reader: Reader, { type, node }: TemplatePlace, [name, ...path]: Path): Found {
  const { state } = reader;
  const isFile = (one: Instance): boolean => one.spec.method.action.type === 'workflow';
  const around = node ? [...lineOf(state, node.spec.id)] : [];
  const file = around.find((one) => isFile(one) && (one !== node || type === 'graph'));
  const line = file ? around.slice(0, around.indexOf(file)) : around;
  switch (name) {
    case 'needs': {
      const inner = type === 'graph' ? membersOf(state, node) : [];
      return inOutputs([...inner, ...(node && node !== file ? neededBy(state, node) : [])], path);
    }
    case 'input':
      return file ? inArguments(reader, file, path) : [{ type: 'input', path }];
    case 'with':
      return node ? inArguments(reader, node, path) : [];
    case 'item': {
      const item = line.find(({ origin }) => origin === 'item');
      const each = item && parentOf(state, item);
      const action = each?.spec.method.action;
      if (!each || action?.type !== 'each') return [];
      return inTemplate(reader, { type: 'node', node: each }, action.items, [`${item.scope?.index}`, ...path]);
    }
    case 'previous': {
      const round = line.find(({ origin }) => origin === 'round');
      const before = state.nodes.get(`${round?.parent}[${(round?.scope?.round ?? 0) - 1}]`);
      return before ? [outputOf(before, path)] : [];
    }
    case 'output':
      return node ? [outputOf(node, path)] : [];
    default:
      return name === 'vars' || name === 'secrets' ? [FILE] : [];
  }
}

/** The items or rounds whose outputs make up a list. */
function inList(members: Instance[], [key = '', ...rest]: Path): Found {
  const member = members.find(({ scope }) => `${scope?.index ?? (scope?.round ?? 0) - 1}` === key);
  return member ? [outputOf(member, rest)] : members.map((one) => outputOf(one, []));
}

/**
 * Code does not say how it formed its output. A value that it was also given is taken to be a copy of that one, and any
 * other to be computed from all that it read.
 */
function throughCode(reader: Reader, node: Instance, path: Path, onlyCopies: boolean): Found {
  const { method, env } = node.spec;
  const value = valueAt(node.output, path);
  const ofArguments = method.action.type === 'http' ? [] : [['with']];
  const read = [...pathsReadBy(reader.render, [method.action, method.env, env]), ...ofArguments, ...pathsGivenTo(node)];
  const context = storedContextOf(reader, node);
  const wanted = stringifyJson(value).toLowerCase();
  const isTelling =
    (typeof value === 'string' && value !== '') || typeof value === 'number' || typeof value === 'bigint';
  const copies = (isTelling ? read : []).flatMap((start) =>
    [...leavesOf(valueAt(context, start), start)]
      .filter(([, leaf]) => typeof leaf === typeof value && stringifyJson(leaf).toLowerCase() === wanted)
      .map(([at]) => at),
  );
  const sameName = copies.filter((copy) => copy.at(-1) === path.at(-1));
  const sources = [sameName, copies, onlyCopies ? [] : read].find(({ length }) => length > 0) ?? [];
  const leads = sources.map((source): Lead => ({ type: 'node', node, path: source }));
  return copies.length > 0 ? leads : [{ type: 'step', node, path }, ...leads];
}

function inOutput(reader: Reader, node: Instance, path: Path, onlyCopies: boolean): Found {
  const { state } = reader;
  const { id, method, parts } = node.spec;
  const { action } = method;
  if (node.phase.type === 'Skipped') return [FILE];
  if (node.upheld) return [{ type: 'person', node, path }];
  if (node.origin === 'repair') return [{ type: 'step', node, path }];
  // A split or a merge has left the node to put together what models answered.
  const author = parts || action.type === 'pick' ? definitionOf(state, id).written.method.action : action;
  if (callsModels(author)) return [{ type: 'model', node, path }];
  switch (action.type) {
    case 'value':
      return inTemplate(reader, { type: 'node', node }, action.value, path);
    case 'each':
      return inList(membersOf(state, node), path);
    case 'repeat': {
      const rounds = membersOf(state, node);
      return action.collect ? inList(rounds, path) : lastOf(rounds).map((last) => outputOf(last, path));
    }
    case 'group':
    case 'workflow': {
      const output = action.type === 'group' ? action.output : state.workflow.files?.[action.name]?.output;
      if (output !== undefined) return inTemplate(reader, { type: 'graph', node }, output, path);
      return inOutputs(membersOf(state, node), path);
    }
    case 'call':
    case 'run':
    case 'http':
    case 'worker':
    case 'mcp':
      return hadNoEffect(node) ? throughCode(reader, node, path, onlyCopies) : [{ type: 'step', node, path }];
    default:
      return [{ type: 'step', node, path }];
  }
}

/** An MCP tool is known to be safe only once its server has said so, which removes its registered effect. */
function hadNoEffect({ spec: { method }, effects }: Instance): boolean {
  return !leavesEffect(method) || effects?.length === 0;
}

function lastOf(rounds: Instance[]): Instance[] {
  return rounds.toSorted((a, b) => (b.scope?.round ?? 0) - (a.scope?.round ?? 0)).slice(0, 1);
}

/** Where the templates of a node that has failed were rendered. One whose children are done was forming its output. */
export function placeOf(state: RunState, node: Instance): TemplatePlace {
  const members = membersOf(state, node);
  const { type } = node.spec.method.action;
  if (members.length === 0 || type === 'each') return { type: 'node', node };
  return type === 'repeat' ? { type: 'node', node: lastOf(members)[0] ?? node } : { type: 'graph', node };
}

/** Where the values at these paths came from, nearest first. With `onlyCopies`, what code computed is its own. */
export function originsOf(reader: Reader, place: TemplatePlace, paths: Path[], onlyCopies = false): ValueOrigin[] {
  const seen = new Map<string, Lead | ValueOrigin>();
  const add = (found: Found): void => {
    for (const one of found)
      if (seen.size < MOST_LEADS) seen.set(stringifyJson([one.type, one.node?.spec.id, one.path]), one);
  };
  add(paths.map((path) => ({ ...place, path })));
  for (const lead of seen.values()) {
    if (isOrigin(lead)) continue;
    add(
      lead.type === 'output' ? inOutput(reader, lead.node, lead.path, onlyCopies) : inContext(reader, lead, lead.path),
    );
  }
  return [...seen.values()].filter(isOrigin);
}
