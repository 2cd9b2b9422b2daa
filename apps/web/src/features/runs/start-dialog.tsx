import { FileCode } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { asksForFile } from '../../lib/files.ts';
import { tryParseJson } from '../../lib/json.ts';
import { runHref } from '../../lib/url.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { SelectField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Attach } from '../../ui/schema-form/attach.tsx';
import { SchemaForm } from '../../ui/schema-form/schema-form.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { startRun } from './start-run.ts';

const WorkflowsQuery = graphql(`
  query Startable { workflows { name description inputSchema } workflowErrors { file message } }
`);

interface StartProps {
  /** A workflow's name, or `*` for any. */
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
  const [name = '', setName] = useState(suggested && suggested !== '*' ? suggested : workflows[0]?.name);
  const [typed, setTyped] = useState(new Map<string, string>());
  const text = typed.get(name) ?? '';
  const setText = (next: string): void => setTyped((all) => new Map(all).set(name, next));
  const workflow = workflows.find((each) => each.name === name);
  const { value, problem } = tryParseJson(text.trim() || '{}');
  const start = async (): Promise<void> => {
    const id = await startRun(name, value);
    // After the dialog has closed itself, which also changes the address.
    setTimeout(() => router.push(runHref(id)));
  };
  return (
    <FormDialog
      title="Start a run"
      description="It runs the workflow as its file stands now."
      submitLabel="Start"
      wide={Boolean(workflow?.inputSchema)}
      disabled={!workflow || Boolean(problem)}
      onSubmit={start}
      onClose={onClose}
    >
      <SelectField
        label="Workflow"
        hint={workflow?.description}
        value={workflow?.name ?? ''}
        onChange={(event) => setName(event.target.value)}
      >
        {!workflow && <option value="">Choose one</option>}
        {workflows.map((each) => (
          <option key={each.name}>{each.name}</option>
        ))}
      </SelectField>
      {workflow ? (
        <SchemaForm key={name} label="Input" schema={workflow.inputSchema} text={text} onChange={setText} />
      ) : (
        <Notice tone="warn" role="alert">
          <Code>{name}</Code> cannot be started: its file has been removed, or does not load.
        </Notice>
      )}
      {workflow && !asksForFile(workflow.inputSchema) && <Attach text={text} onChange={setText} />}
      {workflowErrors.map(({ file }) => (
        <Notice key={file} tone="warn">
          <Code>{file}</Code> does not load. Workflows says why.
        </Notice>
      ))}
    </FormDialog>
  );
}
