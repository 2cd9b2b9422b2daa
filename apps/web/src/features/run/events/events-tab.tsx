import { Download, ShieldCheck, ShieldX } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { refreshAll, runTopic } from '../../../api/changes.ts';
import { graphql } from '../../../api/graphql.ts';
import { useAnswer, useLive } from '../../../api/live.ts';
import { orAny } from '../../../lib/collections.ts';
import { formatNumber } from '../../../lib/format.ts';
import { stringifyJson } from '../../../lib/json.ts';
import { useUrl } from '../../../lib/url.ts';
import { ActionButton } from '../../../ui/action-button.tsx';
import { State } from '../../../ui/badge.tsx';
import { Facts, Section } from '../../../ui/card.tsx';
import { ClearFilters, Filter } from '../../../ui/filter.tsx';
import { PageBody, Toolbar } from '../../../ui/page.tsx';
import { SearchFilter } from '../../../ui/search-filter.tsx';
import { Failed, Loaded } from '../../../ui/states.tsx';
import { ClockTime } from '../../../ui/time.tsx';
import { Value } from '../../../ui/value.tsx';
import { VirtualList } from '../../../ui/virtual-list.tsx';
import { label } from '../../../words/labels.ts';
import { SidePanel, WithPanel } from '../side-panel.tsx';
import type { Run } from '../use-run.ts';
import { eventTitle } from './describe-event.ts';
import { EventsQuery, fetchEvents, useEventPages } from './event-pages.ts';
import { EVENT_ROW_HEIGHT, EventRow } from './event-row.tsx';
import { FilteredEvents } from './filtered-events.tsx';

const VerifyQuery = graphql(`query Verify($id: ID!) { verifyRun(id: $id) { intact firstBadSeq problem } }`);

const TypesQuery = graphql(`query EventTypes($id: ID!) { run(id: $id) { eventTypes } }`);

const MOST_SUGGESTED = 50;

export function EventsTab({ run }: { run: Run }): ReactNode {
  const url = useUrl();
  const suggestions = useId();
  const asked = Math.floor(Number(url.get('event')));
  const selected = asked >= 1 && asked <= run.seq ? asked : undefined;
  const types = useLive(TypesQuery, { id: run.id }, [runTopic(run.id)]).data?.run?.eventTypes ?? [];
  const filter = { type: orAny(url.all('type', types)), nodeId: url.get('of') };
  const suggested = run.nodes.filter(({ id }) => id.includes(filter.nodeId ?? '')).slice(0, MOST_SUGGESTED);
  return (
    <WithPanel panel={selected && <EventPanel key={selected} runId={run.id} seq={selected} />}>
      <Toolbar>
        <SearchFilter name="of" label="Node" placeholder="A node's id" list={suggestions} />
        <datalist id={suggestions}>
          {suggested.map(({ id }) => (
            <option key={id} value={id} />
          ))}
        </datalist>
        <Filter name="type" label="Type" values={types} labelOf={label} multiple />
        <ClearFilters names={['of', 'type']} />
        <div className="flex grow items-center justify-between gap-3 md:justify-end">
          <Verification key={run.status} runId={run.id} />
          <ActionButton icon={Download} action={() => download(run)}>
            Download
          </ActionButton>
        </div>
      </Toolbar>
      {filter.type || filter.nodeId ? (
        <FilteredEvents runId={run.id} filter={filter} selected={selected} />
      ) : (
        <AllEvents run={run} selected={selected} />
      )}
    </WithPanel>
  );
}

function AllEvents({ run, selected }: { run: Run; selected?: number }): ReactNode {
  const { eventAt, show, error } = useEventPages(run.id, run.seq);
  return (
    <>
      {error && <Failed error={error} retry={refreshAll} />}
      <VirtualList
        label="Events"
        count={run.seq}
        rowHeight={EVENT_ROW_HEIGHT}
        onRange={show}
        reveal={selected && selected - 1}
        className="@container"
        row={(index) => <EventRow seq={index + 1} event={eventAt(index + 1)} selected={index + 1 === selected} />}
      />
    </>
  );
}

/** Verifying reads the whole log, so it is done once for each state of the run, and not live. */
function Verification({ runId }: { runId: string }): ReactNode {
  const { data, error } = useAnswer(VerifyQuery, { id: runId });
  if (!data) return <span className="text-muted">{error ? error.message : 'Verifying the hash chain…'}</span>;
  const { intact, firstBadSeq, problem } = data.verifyRun;
  if (intact) return <State label="The hash chain is intact" tone="good" icon={ShieldCheck} />;
  return (
    <span role="alert" className="flex flex-wrap items-center gap-x-2">
      <State
        label={firstBadSeq ? `The hash chain breaks at event ${formatNumber(firstBadSeq)}` : 'The hash chain is broken'}
        tone="bad"
        icon={ShieldX}
      />
      {problem}
    </span>
  );
}

function EventPanel({ runId, seq }: { runId: string; seq: number }): ReactNode {
  const url = useUrl();
  const query = useAnswer(EventsQuery, { id: runId, after: String(seq - 1), first: 1 });
  return (
    <SidePanel label="Event" title={`Event ${formatNumber(seq)}`} onClose={() => url.go({ event: null })}>
      <Loaded query={query}>
        {({ run }) => {
          const event = run?.events.nodes.find((each) => each.seq === seq);
          if (!event) return <p className="p-5 text-muted">Compaction has removed this event.</p>;
          return (
            <PageBody>
              <Facts
                facts={{
                  Type: eventTitle(event),
                  At: <ClockTime at={event.at} />,
                  Hash: <span className="font-mono text-xs">{event.hash}</span>,
                }}
              />
              <Section title="Data" className="[&_pre]:max-h-none">
                <Value label="the data" value={event.data} />
              </Section>
            </PageBody>
          );
        }}
      </Loaded>
    </SidePanel>
  );
}

/** Saves the log as JSON Lines. */
async function download({ id, seq }: Run): Promise<void> {
  const lines: string[] = [];
  for (let after = 0; after < seq; ) {
    const events = await fetchEvents(id, after);
    lines.push(...events.map((event) => `${stringifyJson(event)}\n`));
    after = events.at(-1)?.seq ?? seq;
  }
  const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
  Object.assign(document.createElement('a'), { href, download: `${id}.events.jsonl` }).click();
  URL.revokeObjectURL(href);
}
