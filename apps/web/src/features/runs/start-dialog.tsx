import { FileCode } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { change } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { parseJson, printJson, skeletonOf } from '../../lib/json.ts';
import { runHref } from '../../lib/url.ts';
import { CodeField } from '../../ui/code-field.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';

const WorkflowsQuery = graphql(`
  query Startable { workflows { name description inputSchema } workflowErrors { file message } }
`);

const StartRun = graphql(`mutation StartRun($input: StartRunInput!) { startRun(input: $input) { id } }`);

interface StartProps {
  suggested?: string;
  onClose(): void;
}

export function StartDialog({ suggested, onClose }: StartProps): ReactNode {
  const query = useLive(WorkflowsQuery, {});
  if (query.data?.workflows.length) return <StartForm {...query.data} suggested={suggested} onClose={onClose} />;
  if (!query.data && !query.error) return null;
  return (
    <Dialog title="Start a run" description="" onClose={onClose}>
      <Loaded query={query}>
        {({ workflowErrors }) => (
          <Empty icon={FileCode} title="No workflow is loaded">
            {workflowErrors[0]?.message ?? (
              <>
                Put one in <Code>workflows/</Code>, or let <Code>reweave init</Code> write one.
              </>
            )}
          </Empty>
        )}
      </Loaded>
    </Dialog>
  );
}

function StartForm({
  workflows,
  workflowErrors,
  suggested,
  onClose,
}: StartProps & ResultOf<typeof WorkflowsQuery>): ReactNode {
  const router = useRouter();
  const [name, setName] = useState(suggested);
  const [typed, setTyped] = useState<string>();
  const workflow = workflows.find((each) => each.name === name) ?? workflows[0];
  const text = typed ?? printJson(workflow?.inputSchema ? skeletonOf(workflow.inputSchema) : {});
  const { value, problem } = parseJson(text.trim() || '{}');
  const start = async (): Promise<void> => {
    const { startRun } = await change(StartRun, { input: { workflow: workflow?.name ?? '', input: value } });
    // After the dialog has closed itself, which also changes the address.
    setTimeout(() => router.push(runHref(startRun.id)));
  };
  return (
    <FormDialog
      title="Start a run"
      description="It runs the workflow as its file stands now."
      submitLabel="Start"
      disabled={Boolean(problem)}
      onSubmit={start}
      onClose={onClose}
    >
      <SelectField
        label="Workflow"
        hint={workflow?.description}
        value={workflow?.name}
        onChange={(event) => {
          setName(event.target.value);
          setTyped(undefined);
        }}
      >
        {workflows.map((each) => (
          <option key={each.name}>{each.name}</option>
        ))}
      </SelectField>
      <CodeField label="Input" value={text} onChange={setTyped} problems={problem ? [problem] : []} />
      {workflowErrors.map(({ file }) => (
        <Notice key={file} tone="warn">
          <Code>{file}</Code> does not load. Settings says why.
        </Notice>
      ))}
    </FormDialog>
  );
}
