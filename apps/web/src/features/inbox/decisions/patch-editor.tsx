import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runQuery } from '../../../api/client.ts';
import { graphql } from '../../../api/graphql.ts';
import { formatMultiple } from '../../../lib/format.ts';
import { isRecord, printJson, tryParseJson } from '../../../lib/json.ts';
import { Button } from '../../../ui/button.tsx';
import { Section } from '../../../ui/card.tsx';
import { CodeField } from '../../../ui/code-field.tsx';
import { Code } from '../../../ui/sentence.tsx';
import { GraphDiff, GraphDiffFragment } from '../../graph/graph-diff.tsx';
import type { Escalation } from '../use-escalation.ts';
import { DecisionForm, type DecisionProps } from './decision-form.tsx';
import { useCheck } from './use-check.ts';

const PreviewQuery = graphql(
  `query PatchPreview($id: ID!, $patch: JSON!) { patchPreview(escalationId: $id, patch: $patch) { expectedCost diff { ...GraphDiff } } }`,
  [GraphDiffFragment],
);

const SOME_SKILL = 'name-of-a-skill';

/** Steps to start from, so that nobody needs the manual to write a patch. */
function templatesFor({ nodeId: id, node, skills }: Escalation): Record<string, object[]> {
  const { needs = [], models = [], prompt } = node?.definition ?? {};
  return {
    ...(skills.length > 0 && {
      'Use a skill': [{ type: 'REPLACE_NODE', id, skill: SOME_SKILL }],
    }),
    ...(models.length > 0 && {
      'Change the prompt': [{ type: 'REPLACE_NODE', id, llm: { prompt: prompt ?? '' } }],
      'Change the model': [{ type: 'REPLACE_NODE', id, llm: { models } }],
    }),
    'Add a node': [
      {
        type: 'ADD_NODE',
        id: 'helper',
        needs,
        ...(skills.length > 0 ? { skill: SOME_SKILL } : { llm: { prompt: '' } }),
      },
      { type: 'ADD_EDGE', from: 'helper', to: id },
    ],
    'Add an edge': [{ type: 'ADD_EDGE', from: 'another-node', to: id }],
    Split: [{ type: 'SPLIT_PARALLEL', id }],
    Remove: [{ type: 'REMOVE_NODE', id }],
  };
}

function printSteps(steps: unknown[]): string {
  return `[\n${steps.map((step) => `  ${printJson(step).replace(/\n\s*/g, ' ')}`).join(',\n')}\n]`;
}

/** The guards would accept these, though a person who leaves them has not finished. */
function unfinished(patch: unknown, { nodeId, node }: Escalation): string | undefined {
  for (const { id, llm } of [patch].flat().filter(isRecord)) {
    if (!isRecord(llm) || typeof llm.prompt !== 'string') continue;
    if (!llm.prompt.trim()) return `Write the prompt of \`${id}\`.`;
    if (id === nodeId && llm.prompt === node?.definition.prompt && Object.keys(llm).length === 1)
      return `That is the prompt that \`${id}\` has now. Edit it.`;
  }
}

export function PatchEditor(props: DecisionProps): ReactNode {
  const { escalation } = props.choice;
  const [text, setText] = useState('');
  const { value: patch, problem: syntax } = tryParseJson(text.trim() || '[]');
  const problem = syntax ?? unfinished(patch, escalation);
  const add = (steps: object[]): void => setText(printSteps([patch, steps].flat()));
  const chooseSkill = (skill: string): void =>
    text.includes(`"${SOME_SKILL}"`)
      ? setText(text.replace(`"${SOME_SKILL}"`, () => printJson(skill)))
      : add([{ type: 'REPLACE_NODE', id: escalation.nodeId, skill }]);
  const blank = Array.isArray(patch) && patch.length === 0;
  const { result, error, current } = useCheck(blank || problem ? '' : text, async (settled) =>
    settled
      ? (await runQuery(PreviewQuery, { id: escalation.id, patch: tryParseJson(settled).value })).patchPreview
      : undefined,
  );
  const preview = blank || problem ? undefined : result;
  const problems = problem ? [problem] : error && !blank ? [error.message] : [];
  return (
    <DecisionForm
      {...props}
      wide
      edited={!blank}
      description="A patch may use the workflow's own skills and models. It passes the same guards as any repair."
      input={preview && current ? { action: 'APPLY_PATCH', patch } : undefined}
    >
      <div className="flex flex-wrap gap-2">
        {Object.entries(templatesFor(escalation)).map(([name, steps]) => (
          <Button key={name} icon={Plus} disabled={!Array.isArray(patch)} onClick={() => add(steps)}>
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
      {escalation.skills.length > 0 && (
        <Section title="The workflow's skills" note="Press one to put it in the patch">
          <ul aria-label="Skills" className="max-h-40 divide-y overflow-y-auto rounded-lg border">
            {escalation.skills.map(({ name, description }) => (
              <li key={name} className="relative flex items-baseline gap-3 px-3 py-1.5 hover:bg-sunken">
                <button
                  type="button"
                  disabled={!Array.isArray(patch)}
                  onClick={() => chooseSkill(name)}
                  className="stretched"
                >
                  <Code>{name}</Code>
                </button>
                <span className="wrap-anywhere text-muted text-xs">{description}</span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {preview && <GraphDiff diff={preview.diff} />}
    </DecisionForm>
  );
}
