import type { ReactNode } from 'react';
import { GraphDiff } from '../../graph/graph-diff.tsx';
import { SideEffects } from '../../run/side-effects.tsx';
import { PendingAction } from '../pending-action.tsx';
import { BudgetEditor } from './budget-editor.tsx';
import { type Choice, DecisionForm, type DecisionProps } from './decision-form.tsx';
import { OutputEditor } from './output-editor.tsx';
import { PatchEditor } from './patch-editor.tsx';

function describe({ escalation: { nodeId }, action, recommendation }: Choice): string {
  const descriptions: Partial<Record<Choice['action'], string>> = {
    APPROVE: `\`${nodeId}\` runs exactly this. If it changes, you are asked again.`,
    RETRY: `\`${nodeId}\` runs again as it is.`,
    SKIP: `\`${nodeId}\` does not run, and the nodes that need it get its default.`,
  };
  if (action === 'ABORT') return 'The run fails, and its side effects are undone in reverse order where they can be.';
  return recommendation?.detail ?? descriptions[action] ?? '';
}

export function DecisionDialog(props: DecisionProps): ReactNode {
  const { escalation, action, recommendation } = props.choice;
  if (action === 'PROVIDE_OUTPUT') return <OutputEditor {...props} />;
  if (action === 'RAISE_BUDGET') return <BudgetEditor {...props} />;
  if (action === 'APPLY_PATCH' && !recommendation?.repair) return <PatchEditor {...props} />;
  return (
    <DecisionForm
      {...props}
      wide={Boolean(recommendation?.repair)}
      description={describe(props.choice)}
      input={recommendation ? { recommendationId: recommendation.id } : { action }}
    >
      {action === 'ABORT' && <SideEffects runId={escalation.runId} />}
      {action === 'APPROVE' && escalation.pendingAction !== null && <PendingAction action={escalation.pendingAction} />}
      {recommendation?.repair && <GraphDiff diff={recommendation.repair.diff} />}
    </DecisionForm>
  );
}
