import { type ReactNode, useState } from 'react';
import { runQuery } from '../../../api/client.ts';
import { graphql } from '../../../api/graphql.ts';
import { isRecord, type Parsed, parseJson, printJson, stringifyJson, tryParseJson } from '../../../lib/json.ts';
import { CodeField } from '../../../ui/code-field.tsx';
import { Disclosure } from '../../../ui/disclosure.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { SchemaForm } from '../../../ui/schema-form/schema-form.tsx';
import { Segmented } from '../../../ui/segmented.tsx';
import { Value } from '../../../ui/value.tsx';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';
import { useCheck } from './use-check.ts';

const ProblemsQuery = graphql(
  `query OutputProblems($id: ID!, $output: JSON) { outputProblems(escalationId: $id, output: $output) }`,
);

export function OutputEditor(props: DecisionProps): ReactNode {
  const { id, kind, nodeId, node, question } = props.choice.escalation;
  const { schema, rejectedOutput: rejected } = node ?? {};
  const takesText = !schema || (isRecord(schema) && schema.type === 'string' && !schema.enum && !schema.oneOf);
  const draft = takesText || typeof rejected === 'object' ? (rejected ?? '') : '';
  const [format, setFormat] = useState<'text' | 'json'>(takesText && typeof draft === 'string' ? 'text' : 'json');
  const [text, setText] = useState(typeof draft === 'string' ? draft : printJson(draft));
  const parsed: Parsed = format === 'text' ? { value: text } : tryParseJson(text);
  const { result, error, current } = useCheck(parsed.problem ? '' : stringifyJson(parsed.value), async (json) =>
    json ? (await runQuery(ProblemsQuery, { id, output: parseJson(json) })).outputProblems : [],
  );
  const problems = error ? [error.message] : (result ?? []);
  const isBlank = question !== null && text.trim() === '';
  const fits = current && !isBlank && !parsed.problem && problems.length === 0;
  const verdict = fits && schema ? 'It fits the schema.' : undefined;
  const editor = {
    label: question === null ? 'Output' : schema && !takesText ? 'Your answer as JSON' : 'Your answer',
    onChange: setText,
    problems,
    verdict,
  };
  return (
    <DecisionForm
      {...props}
      wide={!takesText}
      description={
        question ?? `The run goes on as if \`${nodeId}\` had answered this. It still has to pass the node's gate.`
      }
      input={fits ? { action: 'PROVIDE_OUTPUT', output: parsed.value } : undefined}
    >
      {kind === 'APPROVAL' && (
        <Notice tone="warn">
          The action that waits for approval will not run. Later steps go on as if it had, with this as its result.
        </Notice>
      )}
      {!schema && (
        <Segmented label="Format" value={format} options={{ text: 'Text', json: 'JSON' }} onChange={setFormat} />
      )}
      <div>
        {format === 'text' ? (
          <CodeField {...editor} value={text} />
        ) : (
          <SchemaForm {...editor} schema={schema} text={text} />
        )}
        {Boolean(schema) && (
          <Disclosure label="The schema">
            <Value label="the schema" value={schema} />
          </Disclosure>
        )}
      </div>
    </DecisionForm>
  );
}
