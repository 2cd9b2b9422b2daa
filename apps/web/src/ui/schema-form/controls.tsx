import { deepEquals, type FieldProps, optionsList, type RJSFSchema } from '@rjsf/utils';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { asFile } from '../../lib/files.ts';
import { tryParseJson } from '../../lib/json.ts';
import { Button } from '../button.tsx';
import { Field, SelectField } from '../field.tsx';
import { FileChip } from '../file-chips.tsx';
import { UploadButton } from '../upload-button.tsx';
import { printFormData, toFormData } from './form-data.ts';

type Named = Pick<FieldProps, 'schema' | 'fieldPathId'>;

export function fieldName({ schema, fieldPathId: { path } }: Named): string {
  const [key, parent] = [path.at(-1), path.at(-2)];
  if (typeof key === 'number') return `${typeof parent === 'string' ? parent : 'Item'} ${key + 1}`;
  return schema.title ?? key ?? 'Value';
}

export function valueText(data: unknown): string {
  const json = printFormData(data);
  return typeof data === 'string' && json.startsWith('"') ? data : json;
}

function hintOf({ schema, required }: FieldProps): string {
  const fallback = schema.default !== undefined && `Default: ${valueText(schema.default)}.`;
  return [required && 'Required.', schema.description, fallback].filter(Boolean).join(' ');
}

function choicesOf(schema: RJSFSchema): unknown[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  if (schema.type === 'null') return [null];
  const listed = schema.enum ?? optionsList(schema)?.map(({ value }) => value);
  return listed ?? ([schema.type].flat().includes('boolean') ? [true, false] : undefined);
}

/** A field that holds one value. A checkbox could not be left untouched, so a boolean is a choice too. */
export function ValueField(props: FieldProps): ReactNode {
  const { schema, formData, onChange, fieldPathId } = props;
  const listed = choicesOf(schema);
  if (!listed) return <TypedField {...props} />;
  const known = formData === undefined || listed.some((choice) => deepEquals(choice, formData));
  const choices = known ? listed : [...listed, formData];
  return (
    <SelectField
      label={fieldName(props)}
      hint={hintOf(props)}
      value={choices.findIndex((choice) => deepEquals(choice, formData))}
      onChange={({ target }) => onChange(choices[Number(target.value)], fieldPathId.path)}
    >
      <option value={-1}>Not set</option>
      {choices.map((choice, index) => (
        <option key={printFormData(choice)} value={index}>
          {valueText(choice)}
        </option>
      ))}
    </SelectField>
  );
}

export function FileField(props: FieldProps): ReactNode {
  const { formData, onChange, fieldPathId } = props;
  const file = asFile(formData);
  return (
    <Field label={fieldName(props)} hint={hintOf(props)}>
      {(control) =>
        file ? (
          <div className="flex items-end gap-1">
            <FileChip file={file} />
            <Button
              variant="quiet"
              aria-label={`Remove ${file.name ?? 'the file'}`}
              icon={X}
              onClick={() => onChange(undefined, fieldPathId.path)}
            />
          </div>
        ) : (
          <UploadButton {...control} onUploaded={(stored) => onChange(stored, fieldPathId.path)}>
            Choose a file
          </UploadButton>
        )
      }
    </Field>
  );
}

/** Text as it is, and anything else as JSON. What does not parse goes on as text, for the server to name. */
export function TypedField(props: FieldProps): ReactNode {
  const { schema, formData, onChange, fieldPathId } = props;
  const types = [schema.type].flat();
  const isText = types.includes('string');
  const isCode = !isText && !types.includes('number') && !types.includes('integer');
  const read = (text: string): unknown => {
    if (isText) return text || undefined;
    const { value, problem } = tryParseJson(text);
    return problem ? text.trim() || undefined : toFormData(value);
  };
  const [typed, setTyped] = useState('');
  const written = isText ? valueText(formData) : printFormData(formData);
  return (
    <Field label={fieldName(props)} hint={hintOf(props)}>
      {(control) => (
        <textarea
          {...control}
          rows={1}
          value={deepEquals(read(typed), formData) ? typed : written}
          onChange={({ target }) => {
            setTyped(target.value);
            onChange(read(target.value), fieldPathId.path);
          }}
          placeholder={isCode ? 'JSON' : (schema.format ?? (isText ? undefined : 'Number'))}
          spellCheck={false}
          autoCapitalize="off"
          className={`control field-sizing-content max-h-48 resize-none ${isCode ? 'font-mono text-xs' : ''}`}
        />
      )}
    </Field>
  );
}
