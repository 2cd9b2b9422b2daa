import { Flag } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { Card } from '../../ui/card.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Loaded } from '../../ui/states.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { RecallDialog } from './recall-dialog.tsx';
import { RecallFragment, RecallProgress } from './recall-progress.tsx';

const RecallsQuery = graphql(`query Recalls($workflow: String!) { recalls(workflow: $workflow) { ...Recall } }`, [
  RecallFragment,
]);
const RecallQuery = graphql(`query Recall($id: ID!) { recall(id: $id) { ...Recall } }`, [RecallFragment]);

export function RecallsCard({ workflow, nodeIds }: { workflow: string; nodeIds: string[] }): ReactNode {
  const query = useLive(RecallsQuery, { workflow }, ['escalationChanged', 'runChanged']);
  const dialog = (close: () => void): ReactNode => (
    <RecallDialog workflow={workflow} nodeIds={nodeIds} onClose={close} />
  );
  const start = (
    <ForOperators>
      <DialogButton icon={Flag} dialog={dialog}>
        Recall outputs
      </DialogButton>
    </ForOperators>
  );
  return (
    <Card title="Recalls" aside={start}>
      <Loaded query={query}>
        {({ recalls }) =>
          recalls.length === 0 ? (
            <p className="p-4 text-muted">
              If a node has been wrong for a while, find what was built on it, and redo that.
            </p>
          ) : (
            <div className="divide-y">
              {recalls.map((recall) => (
                <RecallProgress key={recall.id} recall={recall} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Card>
  );
}

/** Nothing if the incident is not a recall's. */
export function RecallOfIncident({ id }: { id: string }): ReactNode {
  const recall = useLive(RecallQuery, { id }, ['escalationChanged', 'runChanged']).data?.recall;
  return (
    recall?.id === id && (
      <Card title="Part of a recall">
        <RecallProgress recall={recall} />
      </Card>
    )
  );
}
