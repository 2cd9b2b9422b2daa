import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Field } from './field.tsx';
import { Sentence } from './sentence.tsx';

interface CodeFieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
  problems: readonly string[];
  /** Said when there is no problem. Absent while that is not known yet. */
  verdict?: string;
  placeholder?: string;
}

export function CodeField({ label, value, onChange, problems, verdict, placeholder }: CodeFieldProps): ReactNode {
  const good = problems.length === 0;
  const hint = (
    <div className="min-h-4.5">
      {problems.map((problem) => (
        <p key={problem} className="text-bad">
          <Sentence text={problem} />
        </p>
      ))}
      {good && verdict && (
        <p className="flex items-center gap-1 text-good">
          <Check /> {verdict}
        </p>
      )}
    </div>
  );
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <textarea
          {...control}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          aria-invalid={!good}
          placeholder={placeholder}
          spellCheck={false}
          autoCapitalize="off"
          className="control field-sizing-content max-h-72 min-h-28 font-mono text-xs"
        />
      )}
    </Field>
  );
}
