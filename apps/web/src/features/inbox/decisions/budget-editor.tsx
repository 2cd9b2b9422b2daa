import { type ReactNode, useState } from 'react';
import { formatDuration, formatNumber, formatUsd } from '../../../lib/format.ts';
import { TextField } from '../../../ui/field.tsx';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';

const LIMITS = [
  { key: 'usd', label: 'Spend, in US dollars', unit: 1, format: formatUsd, toInput: (usd: number) => ({ usd }) },
  { key: 'tokens', label: 'Tokens', unit: 1, format: formatNumber, toInput: (tokens: number) => ({ tokens }) },
  {
    key: 'timeMs',
    label: 'Time, in seconds',
    unit: 1000,
    format: formatDuration,
    toInput: (seconds: number) => ({ time: `${seconds}s` }),
  },
] as const;

export function BudgetEditor(props: DecisionProps): ReactNode {
  const { escalation, recommendation } = props.choice;
  const { budget } = escalation.run;
  const suggested = recommendation?.budget;
  const limits = LIMITS.filter(({ key }) => budget[key] !== null);
  const [typed, setTyped] = useState(
    Object.fromEntries(limits.map(({ key, unit }) => [key, String((suggested?.[key] ?? budget[key] ?? 0) / unit)])),
  );
  const raised = limits.filter(({ key, unit }) => Number(typed[key]) * unit > (budget[key] ?? 0));
  const input = {
    action: 'RAISE_BUDGET',
    budget: Object.assign({}, ...raised.map(({ key, toInput }) => toInput(Number(typed[key])))),
  } as const;
  return (
    <DecisionForm
      {...props}
      description="The run goes on under the new limits. The workflow's own budget stays as it is."
      input={raised.length > 0 ? input : undefined}
    >
      {limits.map(({ key, label, format }) => (
        <TextField
          key={key}
          label={label}
          hint={`The limit is now ${format(budget[key] ?? 0)}.`}
          type="number"
          step="any"
          min={0}
          value={typed[key]}
          onChange={({ target }) => setTyped({ ...typed, [key]: target.value })}
        />
      ))}
    </DecisionForm>
  );
}
