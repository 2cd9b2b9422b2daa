import { runTopic } from '../../api/changes.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { ProgressFragment } from '../graph/progress.tsx';
import { GraphedFragment } from './use-run.ts';

const OutlineQuery = graphql(
  `query Outline($id: ID!, $around: String) {
    run(id: $id) { outline(around: $around) { nodes { ...Graphed } loops { nodeId ...Progress } } }
  }`,
  [GraphedFragment, ProgressFragment],
);

export type Outline = NonNullable<ResultOf<typeof OutlineQuery>['run']>['outline'];

/** The few items and rounds that are drawn, those around the selected node among them, and the progress of all. */
export function useOutline(id: string, selected?: string): Outline | undefined {
  return useLive(OutlineQuery, { id, around: selected }, [runTopic(id)]).data?.run?.outline;
}
