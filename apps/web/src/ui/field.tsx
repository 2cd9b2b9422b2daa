import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled {
  label: string;
  hint?: ReactNode;
}

type ControlProps = { id: string; 'aria-describedby': string };

export function Field({ label, hint, children }: Labelled & { children(props: ControlProps): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, 'aria-describedby': `${id}-hint` })}
      <div id={`${id}-hint`} aria-live="polite" className="wrap-anywhere text-muted text-xs empty:hidden">
        {hint}
      </div>
    </div>
  );
}

export function TextField({ label, hint, ...props }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <input autoComplete="off" className="control" {...control} {...props} />}
    </Field>
  );
}

export function SelectField({ label, hint, ...props }: Labelled & ComponentProps<'select'>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => <select className="control h-8.5" {...control} {...props} />}
    </Field>
  );
}

export function Checkbox({ label, hint, ...props }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <label className="flex w-fit cursor-pointer gap-2 py-0.5">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-ink" {...props} />
      <span>
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}
