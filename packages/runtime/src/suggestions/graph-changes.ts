// Writes the mutations of a repair as the nodes, needs and actions that an author would have written.
import { callsModels, definitionIdOf, localNameOf, type Mutation, type NodeSpec, ownerIdOf } from '@reweave/engine';
import { withoutAbsent } from '../values/json-values.ts';
import { copyOf, type Data, type DefinitionEdit, listOf, Unwritable } from './definition-edit.ts';
import type { Sample } from './evidence.ts';

interface Writing {
  edit: DefinitionEdit;
  prefix: string;
  /** The paths that helpers got, by their ids in the run. */
  added: Map<string, string>;
}

function pathOf({ prefix, added }: Writing, id: string): string {
  if (ownerIdOf(id) === id) return definitionIdOf(id).slice(prefix.length);
  const path = added.get(id);
  if (path === undefined) throw new Unwritable();
  return path;
}

const asksModel = ({ method }: NodeSpec): boolean => callsModels(method.action);

/** A skill that the repair kept from some of its models is spelled out without them. */
function methodOf({ edit }: Writing, { method: { action, skill } }: NodeSpec): Data {
  if (action.type !== 'llm') return { skill };
  const { prompt, system, models, maxTokens, temperature } = action;
  if (skill === undefined) return { llm: withoutAbsent({ models, system, prompt, maxTokens, temperature }) };
  const written = edit.skill(skill);
  const llm = Object(written.llm);
  if (llm.prompt !== prompt || llm.system !== system)
    return { ...written, llm: withoutAbsent({ ...llm, models, system, prompt }) };
  return listOf(llm.models ?? models).join() === models.join() ? { skill } : { ...written, llm: { ...llm, models } };
}

/** A helper has its owner's inputs, and runs when and as often as its owner does. */
function addHelper(writing: Writing, helper: NodeSpec): void {
  const { edit, added } = writing;
  const ownerPath = pathOf(writing, ownerIdOf(helper.id));
  const owner = copyOf(edit.node(ownerPath));
  if (helper.approve || owner.repeat) throw new Unwritable();
  const given = helper.needs.map((id) => localNameOf(pathOf(writing, id)));
  const isPlaced = helper.role?.type === 'patch' && owner.each === undefined;
  const own = listOf(owner.needs).filter((need) => ![...added.values()].map(localNameOf).includes(String(need)));
  const needs = (isPlaced ? given : own).filter((need) => !listOf(owner.needsAny).includes(need));
  const method = methodOf(writing, helper);
  const over = (key: string): Data | undefined =>
    method[key] || owner[key] ? { ...Object(method[key]), ...Object(owner[key]) } : undefined;
  const node = withoutAbsent({
    needs: needs.length > 0 ? needs : undefined,
    needsAny: owner.needsAny,
    if: owner.if,
    each: owner.each,
    concurrency: owner.concurrency,
    ...method,
    with: over('with'),
    env: helper.env ? over('env') : method.env,
  });
  const skill = helper.method.skill ?? 'helper';
  const names = helper.standsFor ? [helper.standsFor] : [skill, `${localNameOf(ownerPath)}-${skill}`];
  added.set(helper.id, edit.addNode(ownerPath, names, node));
}

function addEdge(writing: Writing, consumer: NodeSpec): void {
  const { edit, added } = writing;
  const source = consumer.needs.at(-1) ?? '';
  const [from, to] = [pathOf(writing, source), pathOf(writing, consumer.id)];
  const isHelper = added.has(source);
  const isPerItem = isHelper && edit.node(from).each !== undefined;
  // A need that a repair added skips nothing, and one that is written would. Code would get the whole list of outputs.
  const skippers = isHelper || edit.node(from).default !== undefined ? [] : [...edit.skippersOf(from)];
  const shared = edit.skippersOf(to.split('/', from.split('/').length).join('/'));
  if (skippers.some((name) => !shared.has(name)) || (isPerItem && !asksModel(consumer))) throw new Unwritable();
  edit.connect(from, to);
  if (asksModel(consumer)) edit.showInput(to, localNameOf(from), isPerItem ? '[index]' : '');
}

function replaceNode(writing: Writing, { method: was }: NodeSpec, spec: NodeSpec): void {
  const { edit } = writing;
  const path = pathOf(writing, spec.id);
  const { action, skill } = spec.method;
  if (spec.approve && edit.node(path).approve === undefined) throw new Unwritable();
  if (action.type === 'llm' && was.action.type === 'llm' && skill === was.skill) {
    for (const key of ['models', 'system', 'prompt'] as const)
      if (String(action[key]) !== String(was.action[key])) edit.call(path)[key] = action[key];
    return;
  }
  const { skill: name, llm, ...more } = methodOf(writing, spec);
  if (Object.keys(more).length > 0) throw new Unwritable();
  edit.replaceMethod(path, name ? 'skill' : 'llm', name ?? llm);
}

function write(writing: Writing, { type, before: [before], after: [after] }: Mutation): void {
  if (type === 'ADD_NODE' && after) addHelper(writing, after);
  else if (type === 'ADD_EDGE' && after) addEdge(writing, after);
  else if (type === 'REPLACE_NODE' && before && after) replaceNode(writing, before, after);
  else throw new Unwritable();
}

export function writeChanges(edit: DefinitionEdit, { mutations, prefix }: Sample): void {
  const writing: Writing = { edit, prefix, added: new Map() };
  for (const mutation of mutations) write(writing, mutation);
}
