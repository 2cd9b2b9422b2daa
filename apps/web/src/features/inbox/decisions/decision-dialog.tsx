import type { ReactNode } from 'react';
import { GraphDiff } from '../../graph/graph-diff.tsx';
import { Fields } from '../fields.tsx';
import { ApprovalEditor } from './approval-editor.tsx';
import { BudgetEditor } from './budget-editor.tsx';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';
import { OutputEditor } from './output-editor.tsx';
import { PatchEditor } from './patch-editor.tsx';

export function DecisionDialog(props: DecisionProps): ReactNode {
  const { escalation, action, recommendation } = props.choice;
  if (action === 'PROVIDE_OUTPUT') return <OutputEditor {...props} />;
  if (action === 'RAISE_BUDGET') return <BudgetEditor {...props} />;
  if (action === 'APPROVE' && escalation.editable.length > 0) return <ApprovalEditor {...props} />;
  if (!recommendation) return <PatchEditor {...props} />;
  return (
    <DecisionForm
      {...props}
      wide={Boolean(recommendation.repair)}
      description={recommendation.detail}
      input={{ recommendationId: recommendation.id }}
    >
      {action === 'APPROVE' && escalation.pendingAction !== null && <Fields value={escalation.pendingAction} />}
      {recommendation.repair && <GraphDiff diff={recommendation.repair.diff} />}
    </DecisionForm>
  );
}
