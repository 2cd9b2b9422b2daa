import { ReweaveError } from '../errors.ts';
import type { LlmAction } from '../graph/action.ts';
import { isSafeToTry } from '../graph/method.ts';
import type { NodeSpec } from '../graph/workflow.ts';
import { stringifyJson } from '../json.ts';
import type { NodeState, RunState } from '../run/state.ts';
import { named } from '../words.ts';
import { GraphEdit, skillNamed } from './graph-edit.ts';
import type { GraphChange } from './mutation.ts';
import type { Patch, PatchStep } from './patch.ts';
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
const PLAIN_EXPRESSION = /\{\{\s*(input|needs|with)(?:\.[\w-]+|\[\d+\]|\["[\w.:-]+"\]|\['[\w.:-]+'\])*\s*\}\}/g;

function refuse(message: string): never {
  throw new ReweaveError('BAD_USER_INPUT', message);
}

function checkPrompt(text: string, spec: NodeSpec): void {
  if (/\{[{%]/.test(text.replace(PLAIN_EXPRESSION, ' '))) {
    refuse('A prompt in a patch may hold only plain paths into `input`, `needs` and `with`: no secret, filter or tag.');
  }
  const readsArguments = [...text.matchAll(PLAIN_EXPRESSION)].some(([, root]) => root === 'with');
  if (readsArguments && stringifyJson(spec.with ?? {}).includes('secrets')) {
    refuse(`A prompt in a patch may not read the arguments of ${named(spec.id)}, as they hold a secret.`);
  }
}

function llmAction({ edit }: Patching, spec: NodeSpec, llm: NonNullable<Work['llm']>): LlmAction {
  const present = spec.method.action.type === 'llm' ? spec.method.action : undefined;
  const {
    prompt = present?.prompt,
    system = present?.system,
    models = present?.models ?? edit.state.workflow.policy.fallback,
  } = llm;
  if (!prompt || models.length === 0) refuse('A new LLM step needs a `prompt` and `models`.');
  for (const text of [llm.prompt, llm.system]) checkPrompt(text ?? '', spec);
  if (llm.prompt && stringifyJson(spec.method.with ?? {}).includes('secrets'))
    checkPrompt(llm.prompt, { ...spec, with: spec.method.with });
  return { ...present, type: 'llm', prompt, system, models };
}

function methodOf(
  patching: Patching,
  spec: NodeSpec,
  { skill: name, llm }: Work,
): Pick<NodeSpec, 'method' | 'approve'> {
  if (llm && name === undefined) {
    const kept = spec.method.action.type === 'llm' ? spec.method : {};
    return { method: { ...kept, action: llmAction(patching, spec, llm) }, approve: spec.approve };
  }
  if (llm || name === undefined) refuse('A node in a patch takes either a `skill` or an `llm`.');
  const skill = skillNamed(patching.edit.state, name) ?? refuse(`The workflow has no skill ${named(name)}.`);
  if (!patching.byPerson && !isSafeToTry(skill.method) && !spec.alternatives?.includes(name)) {
    refuse(`Only a person may bring in ${named(name)}: it can be neither repeated nor undone.`);
  }
  return patching.edit.employ(skill, spec);
}

const STEPS: { [T in PatchStep['type']]: (patching: Patching, step: StepOf<T>) => void } = {
  ADD_NODE(patching, { id: name, needs, ...work }) {
    const { edit, owner, ids } = patching;
    if (edit.find(name) || ids.has(name)) refuse(`The graph already has a node ${named(name)}.`);
    const id = edit.freeId(owner.id, name.replace(`${owner.id}:`, '').replace(/[^\w.-]/g, '-'));
    const inputs =
      needs?.map((need) => ids.get(need) ?? need) ?? owner.needs.filter((need) => !owner.parts?.includes(need));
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

  REMOVE_NODE({ edit }, { id }) {
    const spec = edit.get(id);
    if (!spec.optional || spec.dropped) refuse(`Only an optional node can be removed, and ${named(id)} is not one.`);
    edit.drop(id);
  },

  REPLACE_NODE(patching, { id, ...work }) {
    const { edit, byPerson } = patching;
    const spec = edit.get(id);
    if (!byPerson && spec.method.action.type !== 'llm' && work.llm) {
      refuse(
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

  ADD_EDGE: ({ edit, ids }, { from, to }) => edit.connect(ids.get(from) ?? from, ids.get(to) ?? to),

  SPLIT_PARALLEL({ edit }, { id }) {
    if (!canHalve(edit.get(id))) refuse(`${named(id)} cannot be split: it declares no \`split\`, or is split already.`);
    halve(edit, id);
  },
};

/** Turns a patch for this node into graph changes, or throws why it is out of bounds. The guards have yet to see them. */
export function changesOf(state: RunState, { spec }: NodeState, patch: Patch, byPerson: boolean): GraphChange[] {
  const patching: Patching = { edit: new GraphEdit(state), owner: spec, byPerson, ids: new Map() };
  const take = <T extends PatchStep['type']>(type: T, step: StepOf<T>): void => STEPS[type](patching, step);
  for (const step of patch) take(step.type, step);
  return patching.edit.changes;
}
