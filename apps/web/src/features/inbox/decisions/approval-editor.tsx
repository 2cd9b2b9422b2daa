import { type ReactNode, useState } from 'react';
import { isRecord, type Parsed, printJson, stringifyJson, tryParseJson } from '../../../lib/json.ts';
import { Section } from '../../../ui/card.tsx';
import { CodeField } from '../../../ui/code-field.tsx';
import { Checkbox, TextField } from '../../../ui/field.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Fields } from '../fields.tsx';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';

const LONGEST_LINE = 60;

const isNumber = (value: unknown): boolean => typeof value === 'number' || typeof value === 'bigint';
const textOf = (value: unknown): string => (typeof value === 'string' ? value : printJson(value));

/** An edit keeps the type of what it replaces, and its line ends, which a browser's field makes all LF. */
function read(text: string, was: unknown): Parsed {
  if (typeof was === 'string')
    return { value: was.includes('\r\n') && !/(?<!\r)\n/.test(was) ? text.replace(/\r?\n/g, '\r\n') : text };
  const parsed = tryParseJson(text);
  return isNumber(was) && !isNumber(parsed.value) ? { problem: 'Enter a number, such as 49 or 49.5.' } : parsed;
}

/** Approves an action, with new values for the keys that may be edited. Only those that were changed are sent. */
export function ApprovalEditor(props: DecisionProps): ReactNode {
  const { editable, pendingAction, summary } = props.choice.escalation;
  const [typed, setTyped] = useState(new Map<string, string>());
  const fields = editable.map(({ key, value: was }) => {
    const text = typed.get(key) ?? textOf(was);
    return { key, was, text, ...read(text, was) };
  });
  const changed = fields.filter(({ was, value, problem }) => !problem && stringifyJson(value) !== stringifyJson(was));
  const edits = changed.length > 0 ? Object.fromEntries(changed.map(({ key, value }) => [key, value])) : undefined;
  return (
    <DecisionForm
      {...props}
      description={summary}
      edited={typed.size > 0}
      input={fields.some(({ problem }) => problem) ? undefined : { action: 'APPROVE', with: edits }}
    >
      {fields.map(({ key, was, text, problem, value }) => {
        const set = (next: string): void => setTyped(new Map(typed).set(key, next));
        if (typeof was === 'boolean')
          return (
            <Checkbox
              key={key}
              label={key}
              checked={value === true}
              onChange={({ target }) => set(String(target.checked))}
            />
          );
        if (isRecord(was) || Array.isArray(was) || textOf(was).length > LONGEST_LINE || textOf(was).includes('\n'))
          return <CodeField key={key} label={key} value={text} onChange={set} problems={problem ? [problem] : []} />;
        return (
          <TextField
            key={key}
            label={key}
            value={text}
            inputMode={isNumber(was) ? 'decimal' : undefined}
            aria-invalid={Boolean(problem)}
            hint={problem ?? (was === null ? 'As JSON, with text in quotes.' : `Asked for: ${textOf(was)}`)}
            onChange={({ target }) => set(target.value)}
          />
        );
      })}
      {edits && (
        <Notice tone="warn">
          The action below is built again with your {changed.map(({ key }) => key).join(', ')}, and then runs.
        </Notice>
      )}
      <Section title={edits ? 'The action before your changes' : 'The action'}>
        <Fields value={pendingAction} />
      </Section>
    </DecisionForm>
  );
}
