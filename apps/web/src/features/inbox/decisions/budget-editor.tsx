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
  const changed = limits.filter(({ key, unit }) => Number(typed[key]) !== (budget[key] ?? 0) / unit);
  const isUnset = ({ key }: (typeof LIMITS)[number]): boolean => !(Number(typed[key]) > 0);
  const input = {
    action: 'RAISE_BUDGET',
    budget: Object.assign({}, ...changed.map(({ key, toInput }) => toInput(Number(typed[key])))),
  } as const;
  return (
    <DecisionForm
      {...props}
      description="The run goes on under the new limits. The workflow's own budget stays as it is."
      input={changed.length > 0 && !limits.some(isUnset) ? input : undefined}
    >
      {limits.map((limit) => (
        <TextField
          key={limit.key}
          label={limit.label}
          aria-invalid={isUnset(limit)}
          hint={
            <span className={isUnset(limit) ? 'text-bad' : ''}>
              The limit is now {limit.format(budget[limit.key] ?? 0)}.{isUnset(limit) && ' Give a number above zero.'}
            </span>
          }
          type="number"
          step="any"
          min={0}
          value={typed[limit.key]}
          onChange={({ target }) => setTyped({ ...typed, [limit.key]: target.value })}
        />
      ))}
    </DecisionForm>
  );
}
