import { FileCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { href } from '../../lib/url.ts';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ListBody } from '../../ui/page.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';

const WorkflowsQuery = graphql(`query Workflows { workflows { name description } workflowErrors { file message } }`);

export function Workflows(): ReactNode {
  return (
    <Loaded query={useLive(WorkflowsQuery, {})}>
      {({ workflows, workflowErrors }) =>
        workflows.length + workflowErrors.length === 0 ? (
          <Empty icon={FileCode} title="No workflows">
            Put a YAML file in <Code>workflows/</Code>, or let <Code>reweave init</Code> write one. It loads with no
            restart.
          </Empty>
        ) : (
          <ListBody>
            {workflowErrors.map(({ file, message }) => (
              <div key={file} className="m-4 whitespace-pre-wrap">
                <Notice tone="bad">
                  <p className="font-medium">
                    <Code>{file}</Code> does not load
                  </p>
                  <Sentence text={message} />
                </Notice>
              </div>
            ))}
            <Table
              label="Workflows"
              rows={workflows}
              keyOf={({ name }) => name}
              columns={[
                {
                  title: 'Workflow',
                  className: 'w-36 md:w-64',
                  cell: ({ name }) => (
                    <Link href={href('/runs/', { workflow: name })} className="stretched font-medium">
                      {name}
                    </Link>
                  ),
                },
                { title: 'Description', className: 'text-muted', cell: ({ description }) => description },
              ]}
            />
          </ListBody>
        )
      }
    </Loaded>
  );
}
