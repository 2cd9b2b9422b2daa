import { runTopic } from '../../api/changes.ts';
import { runQuery } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { type Live, useFollowed } from '../../api/live.ts';
import { DefinitionFragment } from '../graph/definition.ts';
import { MutationRowFragment } from '../mutations/mutation-row.tsx';
import { RunBadgesFragment } from '../runs/run-badges.tsx';
import { RunLookFragment } from '../runs/run-look.ts';
import { WaitFragment } from '../runs/wait.tsx';
import { mergeNodes } from './merge-nodes.ts';
import { NodeStateFragment } from './node-state.ts';

export const GraphedFragment = graphql(
  `fragment Graphed on RunNode { ...NodeState removed model knockOnOf index round definition { ...Definition } }`,
  [NodeStateFragment, DefinitionFragment],
);

const RunQuery = graphql(
  `query Run($id: ID!, $since: Int) {
    run(id: $id) {
      ...RunLook ...RunBadges
      id workflow title idempotencyKey seq level graphVersion failureReason rerunOf rerunFrom replayOf startedAt startedBy finishedAt
      nodeCount doneCount costUsd costKnown repairCostUsd tokens budget { usd tokens }
      awaitsTurn waitsFor { ...Wait }
      nodes(changedSince: $since, repeated: false) { ...Graphed }
      mutations { ...MutationRow nodeId graphVersion diff { before { ...Definition } after { ...Definition } } }
      escalations { id nodeId kind status summary incidentId }
      warnings { id kind message }
    }
  }`,
  [RunLookFragment, RunBadgesFragment, DefinitionFragment, MutationRowFragment, GraphedFragment, WaitFragment],
);

export type Run = NonNullable<ResultOf<typeof RunQuery>['run']>;

/** The run, live, less its items and rounds. After the first answer only the nodes that have changed are sent. */
export function useRun(id: string): Live<{ run: Run | null }> {
  return useFollowed<{ run: Run | null }>(
    id,
    async (previous) => {
      const { run } = await runQuery(RunQuery, { id, since: previous?.run?.seq });
      return { run: run && { ...run, nodes: mergeNodes(previous?.run?.nodes ?? [], run.nodes) } };
    },
    [runTopic(id)],
  );
}
