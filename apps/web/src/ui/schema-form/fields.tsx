// The package's index also imports Ajv, for its own tests.
import Form, { type FormProps } from '@rjsf/core/lib/components/Form.js';
import getDefaultRegistry from '@rjsf/core/lib/getDefaultRegistry.js';
import { type Field, type FieldProps, getSchemaType, type RJSFSchema } from '@rjsf/utils';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { isFileSchema } from '../../lib/files.ts';
import { isRecord, tryParseJson } from '../../lib/json.ts';
import { FileField, TypedField, ValueField, valueText } from './controls.tsx';
import { printFormData, toFormData } from './form-data.ts';
import { ArrayFieldItemTemplate, ArrayFieldTemplate, BranchSelect, ObjectFieldTemplate, Stack } from './groups.tsx';
import { validatorFor } from './validator.ts';

const Stock = getDefaultRegistry().fields as Record<`${'Schema' | 'Object' | 'Array' | 'AnyOf'}Field`, Field>;

/** What a required field holds when there is nothing to choose or type. */
function givenValue(schema: RJSFSchema): unknown {
  if (isFileSchema(schema)) return undefined;
  if (schema.const !== undefined) return schema.const;
  if (schema.enum?.length === 1) return schema.enum[0];
  if (schema.type === 'null') return null;
  return schema.type === 'array' ? [] : getSchemaType(schema) === 'object' ? {} : undefined;
}

/** The library draws nothing for a schema that allows any value. */
function SchemaField(props: FieldProps): ReactNode {
  const resolved = props.schema.$ref ? props.registry.schemaUtils.retrieveSchema(props.schema) : props.schema;
  if (isFileSchema(resolved)) return <FileField {...props} schema={resolved} />;
  return Object.keys(props.schema).length > 0 ? <Stock.SchemaField {...props} /> : <TypedField {...props} />;
}

function ObjectField(props: FieldProps): ReactNode {
  const { schema, formData, registry, onChange } = props;
  const { path } = props.childFieldPathId ?? props.fieldPathId;
  const inUse = isRecord(formData) ? printFormData(formData) !== '{}' || Object.keys(formData).length === 0 : false;
  useEffect(() => {
    if (
      !registry.formContext.leading ||
      !(inUse || (path.length === 0 && (formData === undefined || isRecord(formData))))
    )
      return;
    for (const key of schema.required ?? []) {
      const field = schema.properties?.[key];
      const value = isRecord(field) ? givenValue(registry.schemaUtils.retrieveSchema(field)) : undefined;
      if (value !== undefined && formData?.[key] === undefined) onChange(value, [...path, key]);
    }
  });
  const declared = Object.entries(schema.properties ?? {}).filter(
    ([, field]) => !(isRecord(field) && '__additional_property' in field),
  );
  if (declared.length === 0) return schema.oneOf || schema.anyOf ? null : <TypedField {...props} />;
  if (formData !== undefined && !isRecord(formData)) return <TypedField {...props} />;
  // Further fields are kept, and are edited in the JSON view.
  const { additionalProperties, patternProperties, ...closed } = schema;
  return <Stock.ObjectField {...props} schema={{ ...closed, properties: Object.fromEntries(declared) }} />;
}

function ArrayField(props: FieldProps): ReactNode {
  const { uniqueItems, ...schema } = props.schema;
  const isList = isRecord(schema.items) && !('prefixItems' in schema) && Array.isArray(props.formData ?? []);
  return isList ? <Stock.ArrayField {...props} schema={schema} /> : <TypedField {...props} />;
}

function branchName(branch: RJSFSchema): string {
  const fields = Object.entries(branch.properties ?? {});
  const [tag] = fields.flatMap(([, field]) => (isRecord(field) && field.const !== undefined ? [field.const] : []));
  if (branch.title || tag !== undefined) return branch.title ?? valueText(tag);
  return (branch.required ?? fields.map(([key]) => key)).join(', ') || String(getSchemaType(branch) ?? 'anything');
}

function BranchesField(props: FieldProps): ReactNode {
  const branches: RJSFSchema[] = props.options;
  const { oneOf, anyOf, ...shared } = props.schema;
  const [only, ...others] = branches.filter(({ type }) => type !== 'null');
  // Pydantic and Zod write an optional field as "this, or null".
  if (others.length === 0 && !props.required && !shared.properties)
    return <SchemaField {...props} schema={{ ...only, ...shared }} />;
  const names = branches.map((branch) => ({ 'ui:title': branchName(branch) }));
  return <Stock.AnyOfField {...props} uiSchema={{ [oneOf ? 'oneOf' : 'anyOf']: names }} />;
}

const PARTS: Partial<FormProps> = {
  fields: {
    SchemaField,
    ObjectField,
    ArrayField,
    OneOfField: BranchesField,
    AnyOfField: BranchesField,
    StringField: ValueField,
    NumberField: ValueField,
    BooleanField: ValueField,
    NullField: ValueField,
    FallbackField: ValueField,
    CyclicSchemaField: TypedField,
  },
  templates: {
    FieldTemplate: Stack,
    ObjectFieldTemplate,
    ArrayFieldTemplate,
    ArrayFieldItemTemplate,
    MultiSchemaFieldTemplate: ({ selector, optionSchemaField }) => (
      <Stack>
        {selector}
        {optionSchemaField}
      </Stack>
    ),
  },
  widgets: { SelectWidget: BranchSelect },
  experimental_defaultFormStateBehavior: {
    emptyObjectFields: 'skipDefaults',
    constAsDefaults: 'never',
    arrayMinItems: { populate: 'never' },
  },
};

interface FieldsProps {
  schema: object;
  text: string;
  onChange(text: string): void;
  /** False while the JSON view is being typed in, which the form must then not rewrite. */
  leading: boolean;
}

export default function Fields({ schema, text, onChange, leading }: FieldsProps): ReactNode {
  const root = useMemo(() => toFormData(schema) as RJSFSchema, [schema]);
  const validator = useMemo(() => validatorFor(root), [root]);
  // The form's own data holds more than the text does, such as an item that is still blank.
  const [own, setOwn] = useState<{ text: string; data: unknown }>();
  return (
    <Form
      {...PARTS}
      tagName="div"
      noValidate
      schema={root}
      validator={validator}
      formContext={{ leading }}
      formData={own?.text === text ? own.data : toFormData(tryParseJson(text).value)}
      onChange={({ formData: data }, fieldId) => {
        // With no field, it is the library that has filled something in.
        if (fieldId === undefined) return;
        const next = { text: printFormData(data), data };
        setOwn(next);
        onChange(next.text);
      }}
    >
      {/* In place of the library's submit button. */}
      <span hidden />
    </Form>
  );
}
