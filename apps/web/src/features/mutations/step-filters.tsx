import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { useUrl } from '../../lib/url.ts';
import { Filter } from '../../ui/filter.tsx';

const ChoicesQuery = graphql(`
  query RepairedSteps($workflow: String) {
    statistics(period: MONTH, workflow: $workflow) { nodes(first: 200) { nodeId failures repairs } models { model } }
  }
`);

/** Offers the steps that have failed and the models that were called in the last 30 days, the most repaired first. */
export function StepFilters(): ReactNode {
  const url = useUrl();
  const { nodes = [], models = [] } = useLive(ChoicesQuery, { workflow: url.get('workflow') }).data?.statistics ?? {};
  const withChosen = (name: string, values: string[]): string[] => [...new Set(values.concat(url.get(name) ?? []))];
  const steps = nodes.filter(({ failures, repairs }) => failures + repairs > 0).map(({ nodeId }) => nodeId);
  return (
    <>
      <Filter name="step" label="Step" values={withChosen('step', steps)} />
      <Filter
        name="model"
        label="Model"
        values={withChosen(
          'model',
          models.map(({ model }) => model),
        )}
      />
    </>
  );
}
