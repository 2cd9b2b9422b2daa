import { Download, ShieldCheck, ShieldX } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { refreshAll } from '../../../api/changes.ts';
import { graphql } from '../../../api/graphql.ts';
import { useAnswer } from '../../../api/live.ts';
import { formatNumber } from '../../../lib/format.ts';
import { useUrl } from '../../../lib/url.ts';
import { ActionButton } from '../../../ui/action-button.tsx';
import { State } from '../../../ui/badge.tsx';
import { Facts, Section } from '../../../ui/card.tsx';
import { PageBody, Toolbar } from '../../../ui/page.tsx';
import { Sentence } from '../../../ui/sentence.tsx';
import { Failed, Loaded } from '../../../ui/states.tsx';
import { ClockTime } from '../../../ui/time.tsx';
import { Value } from '../../../ui/value.tsx';
import { VirtualList } from '../../../ui/virtual-list.tsx';
import { label } from '../../../words/labels.ts';
import { SidePanel, WithPanel } from '../side-panel.tsx';
import type { Run } from '../use-run.ts';
import { describeEvent, toneOf } from './describe-event.ts';
import { EventsQuery, fetchEvents, type RunEvent, useEventPages } from './event-pages.ts';

const VerifyQuery = graphql(`query Verify($id: ID!) { verifyRun(id: $id) { intact firstBadSeq problem } }`);

export function EventsTab({ run }: { run: Run }): ReactNode {
  const url = useUrl();
  const { eventAt, show, error } = useEventPages(run.id, run.seq);
  const asked = Math.floor(Number(url.get('event')));
  const selected = asked >= 1 && asked <= run.seq ? asked : undefined;
  return (
    <WithPanel panel={selected && <EventPanel key={selected} runId={run.id} seq={selected} />}>
      <Toolbar>
        <Verification key={run.status} runId={run.id} />
        <ActionButton icon={Download} action={() => download(run)} className="ml-auto">
          Download
        </ActionButton>
      </Toolbar>
      {error && <Failed error={error} retry={refreshAll} />}
      <VirtualList
        label="Events"
        count={run.seq}
        rowHeight={30}
        onRange={show}
        reveal={selected && selected - 1}
        className="@container"
        row={(index) => <EventRow seq={index + 1} event={eventAt(index + 1)} selected={index + 1 === selected} />}
      />
    </WithPanel>
  );
}

const EventRow = memo(function EventRow({
  seq,
  event,
  selected,
}: {
  seq: number;
  event?: RunEvent | null;
  selected: boolean;
}): ReactNode {
  const url = useUrl();
  const { nodeId, detail = '' } = describeEvent(event?.data);
  const tone = event && toneOf(event.type);
  return (
    <button
      type="button"
      aria-pressed={selected}
      onClick={() => url.go({ event: seq })}
      className="flex size-full items-center gap-4 border-b pr-4 text-left -outline-offset-2 hover:bg-sunken aria-pressed:bg-hover"
    >
      <span className="w-14 shrink-0 text-right text-muted text-xs tabular-nums">{formatNumber(seq)}</span>
      {event === undefined && <span className="h-3 w-1/3 rounded bg-hover" />}
      {event === null && <span className="text-muted">Removed by compaction</span>}
      {event && (
        <>
          <span className="@max-lg:hidden text-muted text-xs">
            <ClockTime at={event.at} />
          </span>
          <span data-tone={tone} className="w-36 shrink-0 truncate font-medium data-tone:text-tone">
            {label(event.type)}
          </span>
          <span className="w-40 @2xl:shrink-0 truncate font-mono text-xs">{nodeId}</span>
          <span className="@max-2xl:hidden truncate text-muted">
            <Sentence text={detail} />
          </span>
        </>
      )}
    </button>
  );
});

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
                  Type: label(event.type),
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
    lines.push(...events.map((event) => `${JSON.stringify(event)}\n`));
    after = events.at(-1)?.seq ?? seq;
  }
  const href = URL.createObjectURL(new Blob(lines, { type: 'application/jsonl' }));
  Object.assign(document.createElement('a'), { href, download: `${id}.events.jsonl` }).click();
  URL.revokeObjectURL(href);
}
