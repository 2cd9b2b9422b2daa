import { fileOf } from '../../core/graph.ts';
import type { RunState } from '../../core/state.ts';
import { withSkillsRule } from '../../model/approval.ts';
import { ReweaveError } from '../../model/errors.ts';
import type { GraphChange, MutationType } from '../../model/records/mutation.ts';
import { named } from '../../model/words.ts';
import { allNodes, type Method, type NodeSpec, type Skill } from '../../model/workflow.ts';
import { allowedModelsOf } from '../ladder/models.ts';

/** Changes that are being put together, and the graph as they would leave it. The run itself is not touched. */
export class GraphEdit {
  readonly changes: GraphChange[] = [];
  readonly state: RunState;
  readonly #edited = new Map<string, NodeSpec | undefined>();

  constructor(state: RunState) {
    this.state = state;
  }

  find(id: string): NodeSpec | undefined {
    if (this.#edited.has(id)) return this.#edited.get(id);
    const node = this.state.nodes.get(id);
    return node?.removed ? undefined : node?.spec;
  }

  get(id: string): NodeSpec {
    const spec = this.find(id);
    if (!spec) throw new ReweaveError('BAD_USER_INPUT', `The graph has no node ${named(id)}.`);
    return spec;
  }

  /** An id for a helper. That of a removed node is not used again, as its trace is kept. */
  freeId(owner: string, name: string): string {
    let id = `${owner}:${name}`;
    for (let count = 2; this.state.nodes.has(id) || this.#edited.has(id); count += 1) id = `${owner}:${name}-${count}`;
    return id;
  }

  record(type: MutationType, summary: string, before: NodeSpec[], after: NodeSpec[]): this {
    for (const { id } of before) this.#edited.set(id, undefined);
    for (const spec of after) this.#edited.set(spec.id, spec);
    this.changes.push({ type, summary, before, after });
    return this;
  }

  add(spec: NodeSpec, summary: string): this {
    return this.record('ADD_NODE', summary, [], [spec]);
  }

  connect(from: string, to: string): this {
    const spec = this.get(to);
    const after = { ...spec, needs: [...spec.needs, from], addedNeeds: [...(spec.addedNeeds ?? []), from] };
    return this.record('ADD_EDGE', `Gave ${named(to)} the output of ${named(from)}.`, [spec], [after]);
  }

  replace(id: string, fields: Partial<NodeSpec>, summary: string): this {
    const spec = this.get(id);
    return this.record('REPLACE_NODE', summary, [spec], [{ ...spec, ...fields }]);
  }

  drop(id: string): this {
    const spec = this.get(id);
    const summary = `Dropped the optional node ${named(id)}, and passed on its default.`;
    return this.record('REMOVE_NODE', summary, [spec], [{ ...spec, dropped: true }]);
  }

  /** The fields that put a skill to work for `owner`. It waits for approval if the owner does, or if it does anywhere else. */
  employ(skill: Skill, owner: NodeSpec): Pick<NodeSpec, 'method' | 'approve'> {
    const guards = ({ approve, method, alternatives }: NodeSpec): boolean =>
      approve !== undefined && (method.skill === skill.name || alternatives?.includes(skill.name) === true);
    const isDeclared = owner.alternatives?.includes(skill.name);
    // Another node's rule reads that node's context, so here it asks every time.
    const isGuarded = !isDeclared && [...allNodes(fileOf(this.state, owner.id).nodes)].some(guards);
    const approve = isGuarded ? { ...owner.approve, if: undefined } : owner.approve;
    return { method: this.#withinModelsOf(owner, skill.method), approve: withSkillsRule(approve, skill.approve) };
  }

  /** Less the models that the owner's data may not go to. If none would be left, the guards refuse it as it is. */
  #withinModelsOf(owner: NodeSpec, method: Method): Method {
    const { action } = method;
    if (action.type !== 'llm' && action.type !== 'agent') return method;
    const models = action.models.filter((id) => allowedModelsOf(this.state, owner).includes(id));
    return models.length === 0 ? method : { ...method, action: { ...action, models } };
  }
}

export function skillNamed(state: RunState, nodeId: string, name: string): Skill | undefined {
  return fileOf(state, nodeId).skills.find((skill) => skill.name === name);
}
