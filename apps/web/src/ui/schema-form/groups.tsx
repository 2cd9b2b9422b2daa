import type {
  ArrayFieldItemTemplateProps,
  ArrayFieldTemplateProps,
  ObjectFieldTemplateProps,
  WidgetProps,
} from '@rjsf/utils';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../button.tsx';
import { SelectField } from '../field.tsx';
import { fieldName } from './controls.tsx';

export function Stack({ children }: { children: ReactNode }): ReactNode {
  return <div className="flex min-w-0 flex-col gap-3">{children}</div>;
}

function Group({ children, ...field }: Parameters<typeof fieldName>[0] & { children: ReactNode }): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="font-medium">{fieldName(field)}</legend>
      <p className="wrap-anywhere text-muted text-xs">{field.schema.description}</p>
      <div className="mt-1 border-l pl-3">
        <Stack>{children}</Stack>
      </div>
    </fieldset>
  );
}

export function ObjectFieldTemplate(props: ObjectFieldTemplateProps): ReactNode {
  const fields = props.properties.map(({ content }) => content);
  return props.fieldPathId.path.length === 0 ? <Stack>{fields}</Stack> : <Group {...props}>{fields}</Group>;
}

export function ArrayFieldTemplate(props: ArrayFieldTemplateProps): ReactNode {
  return (
    <Group {...props}>
      {props.items}
      {props.canAdd && (
        <Button icon={Plus} aria-label={`Add to ${fieldName(props)}`} className="self-start" onClick={props.onAddClick}>
          Add
        </Button>
      )}
    </Group>
  );
}

export function ArrayFieldItemTemplate({ children, index, buttonsProps }: ArrayFieldItemTemplateProps): ReactNode {
  return (
    <div className="flex items-start gap-1 *:first:grow">
      {children}
      <Button variant="quiet" icon={X} aria-label={`Remove item ${index + 1}`} onClick={buttonsProps.onRemoveItem} />
    </div>
  );
}

/** Chooses among the branches of a `oneOf` or an `anyOf`. */
export function BranchSelect({ label, value, options, onChange }: WidgetProps): ReactNode {
  return (
    <SelectField
      label={label ? `Kind of ${label}` : 'Kind'}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    >
      {options.enumOptions?.map((option) => (
        <option key={option.value} value={option.value}>
          {option.label}
        </option>
      ))}
    </SelectField>
  );
}
