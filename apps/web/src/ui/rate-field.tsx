import type { ReactNode } from 'react';
import { TextField } from './field.tsx';

interface RateFieldProps {
  label: string;
  /** Shown once the rate is a number above zero. */
  hint: string;
  value: string;
  onChange(value: string): void;
}

/** How many to start each second. */
export function RateField({ label, hint, value, onChange }: RateFieldProps): ReactNode {
  return (
    <TextField
      label={label}
      hint={Number(value) > 0 && hint}
      type="number"
      step="any"
      min={0}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}
