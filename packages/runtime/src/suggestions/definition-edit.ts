// Changes to a workflow in the form in which its file holds it. A node is named by its path, as in `review/draft`.
import { isDeepStrictEqual } from 'node:util';
import { localNameOf } from '@reweave/engine';
import { flag } from '../files/fields.ts';
import { isMapping } from '../files/spelled.ts';
import { actionShape } from '../workflows/action-file.ts';

export type Data = Record<string, unknown>;

/** The file has no way to say what the repair did. */
export class Unwritable extends Error {}

const OF_A_METHOD = [...Object.keys(actionShape), 'agent', 'skill', 'idempotent', 'undo', 'pivot', 'snapshot'];

function mappingOf(value: unknown): Data {
  if (isMapping(value)) return value;
  throw new Unwritable();
}

/** Aliases share their objects, and the copy does not. */
export function copyOf<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)])) as T;
}

/** A field that takes a list takes a single item too. */
export const listOf = (value: unknown): unknown[] => [value ?? []].flat();

const needsOf = (node: unknown): string[] => [Object(node).needs, Object(node).needsAny].flatMap(listOf).map(String);
const parentOf = (id: string): string => id.slice(0, Math.max(id.lastIndexOf('/'), 0));
const nodesIn = (graph: Data): Data => (isMapping(graph.nodes) ? graph.nodes : {});

function pathTo(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? `needs.${name}` : `needs['${name}']`;
}

/** One `approve` that means what a node's and its skill's do together, as in the engine's `withSkillsRule`. */
function bothApprovals(own: unknown, skills: unknown): unknown {
  const asks = (rule: unknown): boolean => isMapping(rule) || flag.safeParse(rule).data === true;
  if (!asks(skills)) return own ?? skills;
  if (!asks(own)) return skills;
  const [node, skill] = [own, skills].map((rule) => (isMapping(rule) ? rule : {})) as [Data, Data];
  const clashes = (key: string): boolean => key in node && key in skill && !isDeepStrictEqual(node[key], skill[key]);
  if (clashes('by') || clashes('if')) throw new Unwritable();
  const both = { ...skill, ...node };
  if (node.if === undefined || skill.if === undefined) delete both.if;
  return Object.keys(both).length > 0 ? both : own;
}

function lastNodesOf(graph: Data): string[] {
  const needed = new Set(Object.values(nodesIn(graph)).flatMap(needsOf));
  return Object.keys(nodesIn(graph)).filter((name) => !needed.has(name));
}

/** With no `output`, a graph gives those of the nodes that nothing needs. If an edit changed which, they are spelled out. */
function keepOutput(before: Data, after: Data): void {
  const last = lastNodesOf(before);
  if (after.output === undefined && last.join() !== lastNodesOf(after).join())
    after.output = Object.fromEntries(last.map((name) => [name, `{{ ${pathTo(name)} }}`]));
  for (const [name, node] of Object.entries(nodesIn(before)))
    if (isMapping(node) && node.nodes) keepOutput(node, mappingOf(nodesIn(after)[name]));
}

function* nodesWithin(graph: Data): Generator<Data> {
  for (const node of Object.values(nodesIn(graph)).filter(isMapping)) yield* [node, ...nodesWithin(node)];
}

/** Sets the key after that one, or first. */
function setAfter(mapping: Data, before: string | undefined, key: string, value: unknown): void {
  const entries = Object.entries(mapping).filter(([other]) => other !== key);
  entries.splice(entries.findIndex(([other]) => other === before) + 1, 0, [key, value]);
  for (const other of Object.keys(mapping)) delete mapping[other];
  Object.defineProperties(mapping, Object.getOwnPropertyDescriptors(Object.fromEntries(entries)));
}

export class DefinitionEdit {
  readonly #root: Data;

  constructor(private readonly original: unknown) {
    this.#root = mappingOf(copyOf(original));
  }

  result(): Data {
    keepOutput(mappingOf(this.original), this.#root);
    return this.#root;
  }

  /** The empty path is the workflow itself. */
  node(id: string): Data {
    return id === '' ? this.#root : mappingOf(nodesIn(this.node(parentOf(id)))[localNameOf(id)]);
  }

  /** What the skill does, in the fields of a node. */
  skill(name: string): Data {
    const { description, topics, ...method } = copyOf(mappingOf(mappingOf(this.#root.skills)[name]));
    return method;
  }

  set(id: string, after: string, key: string, value: unknown): void {
    const node = this.node(id);
    if (key in node) node[key] = value;
    else setAfter(node, after, key, value);
  }

  /** The node's call of a model, to change. If it is a skill's that others may use too, the node gets a copy. */
  call(id: string): Data {
    const node = this.node(id);
    if (typeof node.skill !== 'string') return mappingOf(node.llm ?? node.agent);
    const name = node.skill;
    const skill = mappingOf(mappingOf(this.#root.skills)[name]);
    const uses = (other: Data): boolean =>
      [other.skill, other.alternatives, Object(other.agent).tools].flatMap(listOf).includes(name);
    if (!skill.topics && [...nodesWithin(this.#root)].filter(uses).length === 1)
      return mappingOf(skill.llm ?? skill.agent);
    this.#keepApproval(id);
    for (const [key, value] of Object.entries(this.skill(name)).reverse()) {
      const own = node[key];
      this.set(
        id,
        'skill',
        key,
        key === 'with' || key === 'env' ? { ...Object(value), ...Object(own) } : (own ?? value),
      );
    }
    delete node.skill;
    return this.call(id);
  }

  /** For a node that is about to stop using its skill. */
  #keepApproval(id: string): void {
    const { skill, approve } = this.node(id);
    const skills = typeof skill === 'string' ? this.skill(skill).approve : undefined;
    if (skills !== undefined) this.set(id, 'skill', 'approve', bothApprovals(approve, skills));
  }

  /** Puts an action or a skill in the place of the node's, and of what it says of side effects. */
  replaceMethod(id: string, key: string, value: unknown): void {
    const node = this.node(id);
    this.#keepApproval(id);
    const old = Object.keys(node).filter((other) => OF_A_METHOD.includes(other) && other !== key);
    this.set(id, old[0] ?? '', key, value);
    for (const other of old) delete node[other];
  }

  /** `paragraph` is a template. */
  addToPrompt(id: string, paragraph: string): void {
    const call = this.call(id);
    if (typeof call.prompt !== 'string' || call.prompt.includes(paragraph)) throw new Unwritable();
    const kept = call.prompt.trimEnd();
    call.prompt = `${kept}\n\n${paragraph}${call.prompt.slice(kept.length)}`;
  }

  /** As a repair shows a model an input that it added. `place` picks one element of a list. */
  showInput(id: string, name: string, place = ''): void {
    const path = pathTo(name);
    if (!String(this.call(id).prompt).includes(`${path}${place} `))
      this.addToPrompt(id, `Take this into account too:\n<input name="${name}">\n{{ ${path}${place} }}\n</input>`);
  }

  /** Adds a node beside that one, under this name or one that is free, and gives its path. */
  addNode(beside: string, names: string[], node: Data): string {
    const parent = parentOf(beside);
    const isFree = (name: string): boolean =>
      beside.split('/').every((_, depth, path) => !(name in nodesIn(this.node(path.slice(0, depth).join('/')))));
    const name = names.find(isFree);
    if (name === undefined) throw new Unwritable();
    setAfter(nodesIn(this.node(parent)), localNameOf(beside), name, node);
    return parent ? `${parent}/${name}` : name;
  }

  /** A need of an outer graph goes to the node around. */
  connect(from: string, to: string): void {
    const node = this.node(to.split('/', from.split('/').length).join('/'));
    const name = localNameOf(from);
    if (needsOf(node).includes(name)) return;
    if (node.needs === undefined) setAfter(node, 'description', 'needs', [name]);
    else node.needs = [...listOf(node.needs), name];
  }

  /** The nodes whose condition or approver can have this one skipped, and with it those that need it. */
  skippersOf(id: string): Set<string> {
    const nodes = nodesIn(this.node(parentOf(id)));
    const upstream = new Set([localNameOf(id)]);
    const passesOn = (name: string): boolean => name === localNameOf(id) || Object(nodes[name]).default === undefined;
    for (const name of upstream) for (const need of needsOf(nodes[name]).filter(passesOn)) upstream.add(need);
    const skips = (node: Data): boolean => node.if !== undefined || Object(node.approve).onReject !== undefined;
    return new Set([...upstream].filter((name) => skips(Object(nodes[name]))));
  }
}
