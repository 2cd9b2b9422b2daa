import { stringifyJson, whoMayDecide } from '@reweave/engine';
import type { EscalationView } from '@reweave/runtime';
import { asTyped } from '../choices.ts';
import { oneLine } from './printable.ts';

export const HOW_TO_DECIDE =
  'To decide, run `reweave decide <escalation> <action or number>`, or start `reweave serve` and open the Inbox.';

export function escalationLines(escalation: EscalationView): string[] {
  const { id, summary, pendingAction, recommendations, parked, actions, editable, restriction } = escalation;
  return [
    oneLine(summary),
    ...(pendingAction === null ? [] : [`  The action: ${stringifyJson(pendingAction)}`]),
    ...(editable.length > 0 ? [`  --with may change: ${editable.map(({ key }) => key).join(', ')}`] : []),
    ...(restriction ? [`  ${oneLine(whoMayDecide(restriction))}`] : []),
    ...recommendations.map(({ title }, index) => `  ${index + 1}. ${oneLine(title)}`),
    ...(parked ? ['  While `reweave serve` runs, it goes on by itself once its provider or service is back.'] : []),
    `  Escalation ${id}: ${actions.map(asTyped).join(', ')}`,
  ];
}
