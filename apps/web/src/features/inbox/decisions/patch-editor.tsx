import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ask } from '../../../api/client.ts';
import { graphql } from '../../../api/graphql.ts';
import { formatMultiple } from '../../../lib/format.ts';
import { parseJson } from '../../../lib/json.ts';
import { Button } from '../../../ui/button.tsx';
import { CodeField } from '../../../ui/code-field.tsx';
import { GraphDiff, GraphDiffFragment } from '../../graph/graph-diff.tsx';
import type { Escalation } from '../use-escalation.ts';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';
import { useCheck } from './use-check.ts';

const PreviewQuery = graphql(
  `query PatchPreview($id: ID!, $patch: JSON!) { patchPreview(escalationId: $id, patch: $patch) { expectedCost diff { ...GraphDiff } } }`,
  [GraphDiffFragment],
);

/** Steps to start from, so that nobody needs the manual to write a patch. */
function templatesFor({ nodeId: id, node }: Escalation): Record<string, object[]> {
  const { needs = [], models = [] } = node?.definition ?? {};
  return {
    'Use a skill': [{ type: 'REPLACE_NODE', id, skill: 'name-of-a-skill' }],
    ...(models.length > 0 && {
      'Change the prompt': [{ type: 'REPLACE_NODE', id, llm: { prompt: 'The new prompt' } }],
      'Change the model': [{ type: 'REPLACE_NODE', id, llm: { models } }],
    }),
    'Add a node': [
      { type: 'ADD_NODE', id: 'helper', needs, skill: 'name-of-a-skill' },
      { type: 'ADD_EDGE', from: 'helper', to: id },
    ],
    'Add an edge': [{ type: 'ADD_EDGE', from: 'another-node', to: id }],
    Split: [{ type: 'SPLIT_PARALLEL', id }],
    Remove: [{ type: 'REMOVE_NODE', id }],
  };
}

function printSteps(steps: unknown[]): string {
  return `[\n${steps.map((step) => `  ${JSON.stringify(step, null, 1).replace(/\n\s*/g, ' ')}`).join(',\n')}\n]`;
}

export function PatchEditor(props: DecisionProps): ReactNode {
  const { escalation } = props.choice;
  const [text, setText] = useState('');
  const { value: patch, problem } = parseJson(text.trim() || '[]');
  const blank = Array.isArray(patch) && patch.length === 0;
  const { result, error, current } = useCheck(blank || problem ? '' : text, async (settled) =>
    settled
      ? (await ask(PreviewQuery, { id: escalation.id, patch: parseJson(settled).value })).patchPreview
      : undefined,
  );
  const preview = blank || problem ? undefined : result;
  const problems = problem ? [problem] : error && !blank ? [error.message] : [];
  return (
    <DecisionForm
      {...props}
      wide
      description="A patch may use the workflow's own skills and models. It passes the same guards as any repair."
      input={preview && current ? { action: 'APPLY_PATCH', patch } : undefined}
    >
      <div className="flex flex-wrap gap-2">
        {Object.entries(templatesFor(escalation)).map(([name, steps]) => (
          <Button
            key={name}
            icon={Plus}
            disabled={!Array.isArray(patch)}
            onClick={() => setText(printSteps([patch, steps].flat()))}
          >
            {name}
          </Button>
        ))}
      </div>
      <CodeField
        label="Patch"
        placeholder="Add a step with a button above, then fill in its names. The new graph shows below."
        value={text}
        onChange={setText}
        problems={problems}
        verdict={preview && `The guards accept it. It should cost ${formatMultiple(preview.expectedCost)} the node.`}
      />
      {preview && <GraphDiff diff={preview.diff} />}
    </DecisionForm>
  );
}
