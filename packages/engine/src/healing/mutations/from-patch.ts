import { nodeOf, resolveName } from '../../core/graph.ts';
import type { Instance } from '../../core/instance.ts';
import type { RunState } from '../../core/state.ts';
import { type ActionOf, answersItself } from '../../model/action.ts';
import { refuseInput } from '../../model/errors.ts';
import { ownerIdOf } from '../../model/ids.ts';
import { stringifyJson } from '../../model/json.ts';
import { isSafeToTry } from '../../model/method.ts';
import type { GraphChange } from '../../model/records/mutation.ts';
import type { Patch, PatchStep } from '../../model/records/patch.ts';
import { named } from '../../model/words.ts';
import type { NodeSpec } from '../../model/workflow.ts';
import { GraphEdit, skillNamed } from './graph-edit.ts';
import { canHalve, halve } from './split.ts';

type StepOf<T extends PatchStep['type']> = Extract<PatchStep, { type: T }>;
type Work = Pick<StepOf<'REPLACE_NODE'>, 'skill' | 'llm'>;

interface Patching {
  edit: GraphEdit;
  owner: NodeSpec;
  byPerson: boolean;
  /** The ids that added nodes got, by the ids that the patch calls them. */
  ids: Map<string, string>;
}

/** All that a patch's prompt may do is read a value by its path. */
const PLAIN_EXPRESSION =
  /\{\{\s*(input|needs|with|item|index|round|previous)(?:\.[\w-]+|\[\d+\]|\["[\w.:-]+"\]|\['[\w.:-]+'\])*\s*\}\}/g;

/** The instance that the patch means by a name. */
function idOf({ edit, owner, ids }: Patching, name: string): string {
  const id = ids.get(name) ?? (name === owner.id ? name : resolveName(edit.state, owner.id, name));
  return id ?? refuseInput(`The graph has no node ${named(name)}.`);
}

/** A patch may read what lies around its node's graph, and changes only that graph. */
function targetOf(patching: Patching, name: string): NodeSpec {
  const { edit, owner } = patching;
  const spec = edit.get(idOf(patching, name));
  const parentOfId = (id: string): string | undefined => nodeOf(edit.state, ownerIdOf(id)).parent;
  return parentOfId(spec.id) === parentOfId(owner.id)
    ? spec
    : refuseInput(`${named(name)} lies outside the graph that ${named(owner.id)} is in.`);
}

function checkPrompt(text: string, spec: NodeSpec): void {
  if (/\{[{%]/.test(text.replace(PLAIN_EXPRESSION, ' '))) {
    refuseInput(
      'A prompt in a patch may hold only plain paths into `input`, `needs` and `with`: no secret, filter or tag.',
    );
  }
  const readsArguments = [...text.matchAll(PLAIN_EXPRESSION)].some(([, root]) => root === 'with');
  if (readsArguments && stringifyJson(spec.with ?? {}).includes('secrets')) {
    refuseInput(`A prompt in a patch may not read the arguments of ${named(spec.id)}, as they hold a secret.`);
  }
}

function promptedActionOf({ method: { action } }: NodeSpec): ActionOf<'llm' | 'agent'> | undefined {
  return action.type === 'llm' || action.type === 'agent' ? action : undefined;
}

/** A turn has its agent's prompt. */
function turnWith({ id, method }: NodeSpec, { skill, llm = {} }: Work): Pick<NodeSpec, 'method'> {
  const { models, prompt, system } = llm;
  if (!models || (skill ?? prompt ?? system) !== undefined)
    refuseInput(`${named(id)} is one turn of an agent, so only its \`models\` can be replaced.`);
  return { method: { ...method, action: { ...(method.action as ActionOf<'turn'>), models } } };
}

function llmAction({ edit }: Patching, spec: NodeSpec, llm: NonNullable<Work['llm']>): ActionOf<'llm' | 'agent'> {
  const present = promptedActionOf(spec);
  const {
    prompt = present?.prompt,
    system = present?.system,
    models = present?.models ?? edit.state.workflow.policy.fallback,
  } = llm;
  if (!prompt || models.length === 0) refuseInput('A new LLM step needs a `prompt` and `models`.');
  for (const text of [llm.prompt, llm.system]) checkPrompt(text ?? '', spec);
  if (llm.prompt && stringifyJson(spec.method.with ?? {}).includes('secrets'))
    checkPrompt(llm.prompt, { ...spec, with: spec.method.with });
  return { type: 'llm', ...present, prompt, system, models };
}

function methodOf(
  patching: Patching,
  spec: NodeSpec,
  { skill: name, llm }: Work,
): Pick<NodeSpec, 'method' | 'approve'> {
  if (spec.method.action.type === 'turn') return turnWith(spec, { skill: name, llm });
  if (llm && name === undefined) {
    const kept = promptedActionOf(spec) ? spec.method : {};
    return { method: { ...kept, action: llmAction(patching, spec, llm) }, approve: spec.approve };
  }
  if (llm || name === undefined) refuseInput('A node in a patch takes either a `skill` or an `llm`.');
  const skill =
    skillNamed(patching.edit.state, spec.id, name) ?? refuseInput(`The workflow has no skill ${named(name)}.`);
  if (!patching.byPerson && !isSafeToTry(skill.method) && !spec.alternatives?.includes(name)) {
    refuseInput(`Only a person may bring in ${named(name)}: it can be neither repeated nor undone.`);
  }
  return patching.edit.employ(skill, spec);
}

const STEPS: { [T in PatchStep['type']]: (patching: Patching, step: StepOf<T>) => void } = {
  ADD_NODE(patching, { id: name, needs, ...work }) {
    const { edit, owner, ids } = patching;
    if (resolveName(edit.state, owner.id, name) || ids.has(name))
      refuseInput(`The graph already has a node ${named(name)}.`);
    const id = edit.freeId(owner.id, name.replace(`${owner.id}:`, '').replace(/[^\w.-]/g, '-'));
    const inputs =
      needs?.map((need) => idOf(patching, need)) ?? owner.needs.filter((need) => !owner.parts?.includes(need));
    const spec: NodeSpec = {
      id,
      role: { type: 'patch', of: owner.id },
      standsFor: name,
      needs: inputs,
      with: owner.with,
      ...methodOf(patching, owner, work),
    };
    ids.set(name, id);
    edit.add(spec, `Added ${named(id)}.`);
  },

  REMOVE_NODE(patching, step) {
    const spec = targetOf(patching, step.id);
    const { id } = spec;
    if (!spec.optional || spec.dropped)
      refuseInput(`Only an optional node can be removed, and ${named(id)} is not one.`);
    patching.edit.drop(id);
  },

  REPLACE_NODE(patching, { id: name, ...work }) {
    const { edit, byPerson } = patching;
    const spec = targetOf(patching, name);
    const { id } = spec;
    if (!answersItself(spec.method.action)) refuseInput(`${named(id)} has no action that could be replaced.`);
    if (!byPerson && !promptedActionOf(spec) && spec.method.action.type !== 'turn' && work.llm) {
      refuseInput(
        `Only a person may put a prompt in the place of ${named(id)}: a model could just claim to have done its work.`,
      );
    }
    const replacement = work.skill ? `the skill ${named(work.skill)}` : 'another prompt or model';
    edit.replace(
      id,
      { ...methodOf(patching, spec, work), restatement: undefined, dropped: undefined },
      `Replaced ${named(id)} with ${replacement}.`,
    );
  },

  ADD_EDGE: (patching, { from, to }) => {
    const { id, method } = targetOf(patching, to);
    if (method.action.type === 'turn')
      refuseInput(`${named(id)} is one turn of an agent, and has only that agent's inputs.`);
    patching.edit.connect(idOf(patching, from), id);
  },

  SPLIT_PARALLEL(patching, step) {
    const { edit } = patching;
    const { id } = targetOf(patching, step.id);
    if (!canHalve(edit.get(id)))
      refuseInput(`${named(id)} cannot be split: it declares no \`split\`, or is split already.`);
    halve(edit, id);
  },
};

/** Turns a patch for this node into graph changes, or throws why it is out of bounds. The guards have yet to see them. */
export function changesOfPatch(state: RunState, { spec }: Instance, patch: Patch, byPerson: boolean): GraphChange[] {
  const patching: Patching = { edit: new GraphEdit(state), owner: spec, byPerson, ids: new Map() };
  const take = <T extends PatchStep['type']>(type: T, step: StepOf<T>): void => STEPS[type](patching, step);
  for (const step of patch) take(step.type, step);
  return patching.edit.changes;
}
