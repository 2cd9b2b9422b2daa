import { ChevronRight, FileCode, Play } from 'lucide-react';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { plural } from '../../lib/format.ts';
import { href, useUrl } from '../../lib/url.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Notice } from '../../ui/notice.tsx';
import { Page, PageBody } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded, Loading } from '../../ui/states.tsx';
import { BacktestCard } from '../backtest/backtest-card.tsx';
import { DefinitionFragment } from '../graph/definition.ts';
import { Figures, FiguresFragment } from '../overview/figures.tsx';
import { RecallsCard } from '../recall/recalls.tsx';
import { PeriodSwitch, usePeriod } from '../shell/filters.tsx';
import { ForOperators } from '../shell/viewer.tsx';
import { ByNode } from './by-node.tsx';
import { LoadError, LoadErrorFragment } from './load-error.tsx';
import { Suggestions } from './suggestions.tsx';
import { ModelTable, ModelTotalsFragment, NodeTotalsFragment } from './totals-table.tsx';
import { Triggers } from './triggers.tsx';

const WorkflowGraph = dynamic(async () => (await import('./workflow-graph.tsx')).WorkflowGraph, {
  loading: () => (
    <div className="h-96">
      <Loading />
    </div>
  ),
});
const StartDialog = dynamic(async () => (await import('../runs/start-dialog.tsx')).StartDialog);

const FileQuery = graphql(
  `query WorkflowFile($name: String!) {
    workflows(name: $name) { description file uses graph(inner: true) { ...Definition } }
    workflowErrors { ...LoadError }
    workflowNames
  }`,
  [DefinitionFragment, LoadErrorFragment],
);

// Apart from the file, which may be large, and does not change with each run.
const TotalsQuery = graphql(
  `query WorkflowTotals($name: String!, $period: Period!) {
    statistics(workflow: $name, period: $period) {
      from total { ...Figures } nodes { ...NodeTotals } models { ...ModelTotals }
    }
  }`,
  [FiguresFragment, NodeTotalsFragment, ModelTotalsFragment],
);

type File = ResultOf<typeof FileQuery>;

export function WorkflowPage({ name }: { name: string }): ReactNode {
  const url = useUrl();
  const chosen = usePeriod();
  const query = useLive(FileQuery, { name });
  const heading = (
    <div className="flex min-w-0 items-center gap-1.5">
      <Link href={href('/workflows/', { period: chosen })} className="py-1 text-muted hover:text-ink">
        Workflows
      </Link>
      <ChevronRight className="text-muted" />
      <h1 className="truncate font-semibold text-base tracking-tight">{name}</h1>
    </div>
  );
  const actions = (
    <>
      <PeriodSwitch period={chosen ?? 'DAY'} />
      {query.data?.workflows[0] && (
        <ForOperators>
          <Button variant="primary" icon={Play} onClick={() => url.set({ start: 'yes' })}>
            Start a run
          </Button>
          {url.get('start') && <StartDialog suggested={name} onClose={() => url.set({ start: null })} />}
        </ForOperators>
      )}
    </>
  );
  return (
    <Page title={name} heading={heading} actions={actions}>
      <Loaded query={query}>{(file) => <Body name={name} file={file} />}</Loaded>
    </Page>
  );
}

function Uses({ names }: { names: readonly string[] }): ReactNode {
  return (
    <p className="flex flex-wrap gap-x-2">
      <span className="text-muted">Also runs</span>
      {names.map((name) => (
        <Link key={name} href={href('/workflows/', { name })} className="link">
          {name}
        </Link>
      ))}
    </p>
  );
}

function Body({ name, file }: { name: string; file: File }): ReactNode {
  const totals = useLive(TotalsQuery, { name, period: usePeriod() ?? 'DAY' }, ['runChanged']);
  const [workflow] = file.workflows;
  const errors = file.workflowErrors.filter((error) => error.name === name);
  if (errors.length === 0 && !file.workflowNames.includes(name)) {
    return (
      <Empty icon={FileCode} title="There is no such workflow">
        No file in <Code>workflows/</Code> has this name, and no run has either.
      </Empty>
    );
  }
  return (
    <PageBody>
      {errors.map((error) => (
        <LoadError key={error.file} error={error} />
      ))}
      {!workflow && errors.length === 0 && (
        <Notice tone="neutral">
          It cannot be started here: its file has been removed, or a program defines it. These figures are of its runs.
        </Notice>
      )}
      {workflow?.description && <p className="wrap-anywhere max-w-3xl text-muted">{workflow.description}</p>}
      <Triggers workflow={name} />
      <Loaded query={totals}>
        {({ statistics: { from, total, nodes, models } }) => {
          const scope = { workflow: name, from };
          return (
            <>
              <Figures total={total} scope={scope} />
              {workflow && (
                <Card
                  title="Graph"
                  note={`${plural(workflow.graph.length, 'node')} · ${workflow.file}`}
                  aside={workflow.uses.length > 0 && <Uses names={workflow.uses} />}
                >
                  <WorkflowGraph graph={workflow.graph} />
                </Card>
              )}
              {workflow && <Suggestions name={name} />}
              {workflow && <BacktestCard key={name} workflow={name} />}
              {workflow && <RecallsCard workflow={name} nodeIds={[...new Set(workflow.graph.map(({ id }) => id))]} />}
              <ByNode written={workflow?.graph.map(({ id }) => id) ?? []} nodes={nodes} scope={scope} />
              <Card title="By model">
                <ModelTable models={models} scope={scope} />
              </Card>
            </>
          );
        }}
      </Loaded>
    </PageBody>
  );
}
