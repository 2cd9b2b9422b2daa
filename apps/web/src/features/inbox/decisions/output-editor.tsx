import { type ReactNode, useState } from 'react';
import { ask } from '../../../api/client.ts';
import { graphql } from '../../../api/graphql.ts';
import { isRecord, type Parsed, parseJson, printJson, skeletonOf } from '../../../lib/json.ts';
import { CodeField } from '../../../ui/code-field.tsx';
import { Disclosure } from '../../../ui/disclosure.tsx';
import { Segmented } from '../../../ui/segmented.tsx';
import { Value } from '../../../ui/value.tsx';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';
import { useCheck } from './use-check.ts';

const ProblemsQuery = graphql(
  `query OutputProblems($id: ID!, $output: JSON) { outputProblems(escalationId: $id, output: $output) }`,
);

export function OutputEditor(props: DecisionProps): ReactNode {
  const { id, nodeId, node } = props.choice.escalation;
  const schema = node?.schema;
  const draft = (!schema || isRecord(node?.rejectedOutput) ? node?.rejectedOutput : undefined) ?? skeletonOf(schema);
  const [format, setFormat] = useState<'text' | 'json'>(typeof draft === 'string' ? 'text' : 'json');
  const [text, setText] = useState(typeof draft === 'string' ? draft : printJson(draft));
  const parsed: Parsed = format === 'text' ? { value: text } : parseJson(text);
  const { result, error, current } = useCheck(JSON.stringify({ output: parsed.value }), (json) =>
    ask(ProblemsQuery, { id, ...JSON.parse(json) }),
  );
  const problems = parsed.problem ? [parsed.problem] : error ? [error.message] : (result?.outputProblems ?? []);
  const fits = current && problems.length === 0;
  return (
    <DecisionForm
      {...props}
      description={`The run goes on as if \`${nodeId}\` had answered this. It still has to pass the node's gate.`}
      input={fits ? { action: 'PROVIDE_OUTPUT', output: parsed.value } : undefined}
    >
      {!schema && (
        <Segmented label="Format" value={format} options={{ text: 'Text', json: 'JSON' }} onChange={setFormat} />
      )}
      <div>
        <CodeField
          label="Output"
          value={text}
          onChange={setText}
          problems={problems}
          verdict={fits && schema ? 'It fits the schema.' : undefined}
        />
        {Boolean(schema) && (
          <Disclosure label="The schema">
            <Value label="the schema" value={schema} />
          </Disclosure>
        )}
      </div>
    </DecisionForm>
  );
}
