import { isAgent } from '../../core/conversation.ts';
import { childrenOf, definitionOf, fileOf, formerChildrenOf, isDone, specAsWritten } from '../../core/graph.ts';
import { type Instance, isFlagged } from '../../core/instance.ts';
import { plainJobOf } from '../../core/job.ts';
import { isDormant } from '../../core/phase.ts';
import { keyOriginOf, lastingKeyOf } from '../../core/request-key.ts';
import type { RunState } from '../../core/state.ts';
import { hasChildren } from '../../model/action.ts';
import type { AgentPlace } from '../../model/agent.ts';
import { isDeepEqual } from '../../model/equal.ts';
import { localNameOf } from '../../model/ids.ts';
import type { Rendered, Renderer } from '../../model/job.ts';
import { leavesEffect } from '../../model/method.ts';
import { standingEffects } from '../../model/records/effect.ts';
import type { Prior } from '../../model/records/prior.ts';
import { innerNodesOf, type NodeSpec, type Workflow } from '../../model/workflow.ts';
import { itemDigestOf } from '../../steps/each.ts';
import { priorNameOf } from '../../steps/tool-calls.ts';
import { withHelpers } from '../mutations/apply.ts';
import { lastingErrorOf, remarkAfterBlame } from './agent-priors.ts';

/** A finished run, and the definition and input with which it is to be replayed. */
export interface Replaying {
  state: RunState;
  /** Renders as that run did, and `after` as the replay will. */
  before: Renderer;
  workflow: Workflow;
  after: Renderer;
}

const digestOf = (work: Rendered<string>): string | undefined => ('value' in work ? work.value : undefined);

function hasSoundResult(node: Instance, members: Instance[]): boolean {
  return node.phase.type === 'Done' && !isFlagged(node) && !members.some(({ compensated }) => compensated);
}

/** Whether each skill that a repair brought in would do the same work in the replay. */
function skillsHold({ state, before, workflow, after }: Replaying, members: Instance[], written: NodeSpec): boolean {
  return members.every((member) => {
    const {
      id,
      method: { skill },
    } = member.spec;
    if (skill === undefined || skill === written.method.skill) return true;
    const job = plainJobOf(state, member);
    const [then, now] = [fileOf(state, id), job.file === undefined ? workflow : workflow.files?.[job.file]].map(
      (file) => {
        const method = file?.skills.find(({ name }) => name === skill)?.method;
        return method && { ...job, node: { ...job.node, method } };
      },
    );
    if (!then || !now) return false;
    const hasNewCode =
      member.code !== undefined && !leavesEffect(member.spec.method) && member.code !== after.code(now);
    const work = digestOf(before.work(then));
    return work !== undefined && work === digestOf(after.work(now)) && !hasNewCode;
  });
}

/** The instances that repairs gave it the output of, or a draft of. Its result holds only while theirs do. */
export function producersOf(state: RunState, { spec }: Instance): string[] {
  return withHelpers(state, [spec.id])
    .flatMap(({ spec: { addedNeeds = [], role, standsFor = '' } }) =>
      role?.type === 'draft' ? [...addedNeeds, standsFor] : addedNeeds,
    )
    .filter((id) => id !== spec.id && state.nodes.get(id)?.origin !== 'repair');
}

/** What decides an action's answer and is not a part of its rendered form. */
function tuningOf({ method: { action } }: NodeSpec): unknown {
  if (action.type === 'http') return action.accept;
  return action.type === 'llm' ? { ...action, prompt: undefined, system: undefined, models: undefined } : undefined;
}

function workOf(replaying: Replaying, node: Instance, spec: NodeSpec): Partial<Prior> {
  const { state, before } = replaying;
  const { id } = node.spec;
  const { written } = definitionOf(state, id);
  const asWritten = node.outdated ? node.spec : specAsWritten(state, node);
  if (isDormant(node) || !asWritten.needs.every((need) => isDone(state.nodes.get(need)))) return {};
  const isAsWritten = isDeepEqual(node.spec.method, written.method);
  const reads = isAsWritten ? node.reads : undefined;
  const digest = digestOf(before.work(plainJobOf(state, { ...node, spec: asWritten }), reads));
  const members = withHelpers(state, [id]);
  if (!hasSoundResult(node, members)) {
    const key = keyOriginOf(state, node);
    return {
      digest,
      reads,
      key: (node.output === undefined || node.phase.type === 'Skipped') && isAsWritten ? key : undefined,
    };
  }
  const key = isAsWritten ? lastingKeyOf(state, node) : undefined;
  const isRetuned = !leavesEffect(asWritten.method) && !isDeepEqual(tuningOf(asWritten), tuningOf(spec));
  // Only for the workflow's own nodes is it worked out whether their producers will be reused.
  if (isRetuned || !skillsHold(replaying, members, written) || (node.parent && producersOf(state, node).length > 0))
    return { digest, reads, key };
  return {
    digest,
    reads,
    key,
    code: members.find((member) => isDeepEqual(member.spec.method.action, asWritten.method.action))?.code,
    output: node.output,
    scores: node.scores,
    recheck: !isDeepEqual([written.check, written.minScores], [spec.check, spec.minScores]) || undefined,
    degraded:
      members.some(({ spec: { role } }) => role?.type === 'draft') || (node.kept && node.prior?.degraded) || undefined,
  };
}

/**
 * The run in which it last had a side effect that still stands. An unknown one counts as having happened once
 * the node is completed. `assumed` keeps that when the node is run again, and the phase tells it for a helper's effect.
 */
function standsInOf(state: RunState, node: Instance): string | undefined {
  const stands = withHelpers(state, [node.spec.id])
    .flatMap(standingEffects)
    .some(
      ({ status, assumed }) =>
        status === 'DONE' || status === 'STUCK' || (status === 'UNKNOWN' && (assumed || node.phase.type === 'Done')),
    );
  return stands ? state.head.id : node.prior?.standsIn;
}

/** As `standsInOf`, for it or anything inside it. */
function standsWithin(state: RunState, node: Instance): string | undefined {
  return (
    standsInOf(state, node) ??
    childrenOf(state, node)
      .map((child) => standsWithin(state, child))
      .find(Boolean)
  );
}

/** Whether a side effect still stands of a step that the run no longer has, or of one that was inside it. */
function hasLeftEffects(state: RunState, node: Instance): boolean {
  return (
    standsInOf(state, node) !== undefined ||
    node.prior?.children !== undefined ||
    formerChildrenOf(state, node).some((former) => hasLeftEffects(state, former))
  );
}

/** For a step that an edit has moved into a group, or has made the first item or round of several. */
function wrappedPriorsOf(replaying: Replaying, node: Instance, spec: NodeSpec): Prior[] {
  const inner = innerNodesOf(replaying.workflow, spec);
  const { type } = spec.method.action;
  if (type !== 'each' && type !== 'repeat') return priorsAmong(replaying, [node], inner);
  return inner.flatMap((body) => priorOf(replaying, node, body, type === 'each' ? '0' : '1') ?? []);
}

/** A turn or a tool call. Whether a tool has been edited shows when the replay compares its work. */
function priorInAgent(replaying: Replaying, agent: Instance, child: Instance, place: AgentPlace): Prior {
  const { state, before } = replaying;
  const name = priorNameOf(child.spec.id, place);
  const error = lastingErrorOf(state, agent, child);
  return {
    ...priorOf(replaying, child, definitionOf(state, child.spec.id).written, name),
    ...(error && { error, digest: digestOf(before.work(plainJobOf(state, child))) }),
    name,
    item: place.call?.digest,
    edits: child.grant?.edits ?? (child.compared ? undefined : child.prior?.edits),
    remark: place.remark,
  };
}

/** Those of its items, rounds, inner nodes, turns or tool calls, with any from still earlier runs that it never came to. */
function childPriorsOf(replaying: Replaying, node: Instance, spec: NodeSpec): Prior[] {
  const inner = innerNodesOf(replaying.workflow, spec);
  const { state } = replaying;
  const children = [
    ...childrenOf(state, node).filter(({ origin }) => origin !== 'repair'),
    ...formerChildrenOf(state, node).filter((former) => hasLeftEffects(state, former)),
  ];
  if (isAgent(node)) {
    const spoken = children.flatMap((child) => (child.place ? priorInAgent(replaying, node, child, child.place) : []));
    return [...spoken, ...remarkAfterBlame(state, node), ...(node.prior?.children ?? [])];
  }
  const own = children.some(({ origin }) => origin === 'child')
    ? priorsAmong(replaying, children, inner)
    : children.flatMap((child) => {
        const { item, index, round } = child.scope ?? {};
        const prior = inner[0] && priorOf(replaying, child, inner[0], `${index ?? round}`);
        return prior ? { ...prior, item: index === undefined ? undefined : itemDigestOf(item) } : [];
      });
  // They have no place in the list, and are found again only by their value.
  const displaced = children.flatMap((child) =>
    (child.displaced ?? []).flatMap((item) => {
      const prior = inner[0] && priorOf(replaying, child, inner[0], '-1');
      return prior ? { ...withoutResult(prior, false), item } : [];
    }),
  );
  return [...own, ...displaced, ...(node.prior?.children ?? [])];
}

function withoutResult(prior: Prior, keepsKey: boolean): Prior {
  const children = prior.children?.map((child) => withoutResult(child, keepsKey));
  return { ...prior, output: undefined, key: keepsKey ? prior.key : undefined, children };
}

/**
 * No result stands inside a node that was undone or flagged as a whole, and undone work needs a new key. Its undo may
 * not cover every side effect inside it, so one that was not itself undone is still repeated only on a person's word.
 * A flagged agent goes on with its conversation instead.
 */
function standingWithin(node: Instance, children: Prior[]): Prior[] {
  const isWrong = (isFlagged(node) || node.overruled) && !isAgent(node);
  return node.compensated || isWrong ? children.map((child) => withoutResult(child, !node.compensated)) : children;
}

function priorOf(replaying: Replaying, node: Instance, spec: NodeSpec, name: string): Prior | undefined {
  const { state } = replaying;
  const standsIn = standsInOf(state, node);
  const [had, has] = [node.spec, spec].map(({ method }) => hasChildren(method.action));
  const isToBeAgent = spec.method.action.type === 'agent';
  if (isToBeAgent && !isAgent(node)) return { name, standsIn: standsWithin(state, node) };
  if (has && !isToBeAgent && isAgent(node)) return { name, children: wrappedPriorsOf(replaying, node, spec) };
  if (had && has) return { name, standsIn, children: standingWithin(node, childPriorsOf(replaying, node, spec)) };
  if (had) return { name, standsIn: standsWithin(state, node) };
  if (has) return { name, children: wrappedPriorsOf(replaying, node, spec) };
  const hasWorked = node.tries > 0 || node.output !== undefined;
  const isUncompared = node.prior && !node.compared && !node.entered;
  if (!hasWorked || (isUncompared && node.output === undefined) || (node.phase.type === 'Skipped' && node.tries === 0))
    return (
      node.prior && {
        ...node.prior,
        name,
        standsIn,
        isOwn: undefined,
        keepsDespiteCode: undefined,
        output: node.compensated ? undefined : node.prior.output,
      }
    );
  return { name, standsIn, ...workOf(replaying, node, spec) };
}

/**
 * A node continues its namesake, or else one that has left the file and had the same action. Any other new node with
 * a side effect may be a rewording of one that has left while its effect stands, and so is compared with that.
 */
export function predecessorsOf(nodes: Instance[], specs: NodeSpec[], state: RunState): Map<NodeSpec, Instance> {
  const byName = new Map(nodes.map((node) => [localNameOf(node.spec.id), node]));
  const names = new Set(specs.map(({ id }) => id));
  const departed = new Set(nodes.filter(({ spec }) => !names.has(localNameOf(spec.id))));
  const pairs = new Map<NodeSpec, Instance>();
  for (const spec of specs) {
    const doesTheSame = (node: Instance): boolean =>
      isDeepEqual(definitionOf(state, node.spec.id).written.method.action, spec.method.action);
    const node = byName.get(spec.id) ?? [...departed].find(doesTheSame);
    if (!node) continue;
    departed.delete(node);
    pairs.set(spec, node);
  }
  const left = [...departed].filter((node) => standsWithin(state, node));
  for (const spec of specs) {
    const { method } = spec;
    const node = left.find((one) => one.spec.method.action.type === method.action.type) ?? left[0];
    if (node && !pairs.has(spec) && (leavesEffect(method) || hasChildren(method.action))) pairs.set(spec, node);
  }
  return pairs;
}

/** What each of these nodes of the new definition takes over from the instances of one graph. */
export function priorsAmong(replaying: Replaying, nodes: Instance[], specs: NodeSpec[]): Prior[] {
  return [...predecessorsOf(nodes, specs, replaying.state)].flatMap(
    ([spec, node]) => priorOf(replaying, node, spec, spec.id) ?? [],
  );
}
