import { innerOf } from '../core/graph.ts';
import { contextWithin, jobOf, withoutArguments } from '../core/job.ts';
import { outputOfGraph } from '../core/scheduler.ts';
import type { RunState } from '../core/state.ts';
import type { ActionOf } from '../model/action.ts';
import type { Workflow } from '../model/workflow.ts';
import { openChildren, priorNamed } from './children.ts';
import { type StepKind, startTimeout, valueOrFail } from './kind.ts';
import { produce } from './value.ts';

type Group = ActionOf<'group' | 'workflow'>;

function fileNamed({ workflow }: RunState, action: Group): Workflow | undefined {
  return action.type === 'workflow' ? workflow.files?.[action.name] : undefined;
}

/** A graph inside a node: its own `nodes`, or those of another file. */
export const GROUP: StepKind<Group> = {
  begin(turn, node, action) {
    const { state } = turn;
    const { id } = node.spec;
    const file = fileNamed(state, action);
    const input =
      file && valueOrFail(turn, node, turn.render.input(file, { ...jobOf(state, node), now: node.grant?.shownAt }));
    if (file && input === undefined) return;
    const children = innerOf(state, id).nodes.map(({ id: name }) => ({
      id: `${id}/${name}`,
      prior: priorNamed(node, name),
    }));
    openChildren(turn, node, { children, input, until: startTimeout(turn, node) });
  },

  childrenSettled(turn, node, action) {
    const { state } = turn;
    const { id } = node.spec;
    const file = fileNamed(state, action);
    const graph = file ?? {
      nodes: innerOf(state, id).nodes,
      output: action.type === 'group' ? action.output : undefined,
    };
    const own = withoutArguments(jobOf(state, node));
    const { node: spec, attempt, key, draft } = own;
    const job = file ? { node: spec, attempt, key, draft, addedNeeds: [], ...contextWithin(state, node) } : own;
    produce(turn, node, outputOfGraph(turn, graph, job, `${id}/`));
  },
};
