import type { ReactNode } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useAnswer } from '../../api/live.ts';
import { groupBy } from '../../lib/collections.ts';
import { runHref } from '../../lib/url.ts';
import { Section } from '../../ui/card.tsx';
import { Link } from '../../ui/link.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { levelName } from '../../words/labels.ts';
import { Conversation } from '../agent/conversation.tsx';
import { agentOf } from '../agent/place.tsx';
import { Diagnosis } from '../mutations/diagnosis.tsx';
import { isRepair, MutationRows } from '../mutations/mutation-row.tsx';
import { Attempts } from '../run/attempts.tsx';
import { SideEffects } from '../run/side-effects.tsx';
import { Members } from './members.tsx';
import type { Escalation } from './use-escalation.ts';

const InputQuery = graphql(`query EscalationInput($id: ID!) { run(id: $id) { input } }`);

/** What a person may want to know before deciding. */
export function Background({ escalation }: { escalation: Escalation }): ReactNode {
  const { diagnosis, ladder, node, runId, affectedNodeIds, incident } = escalation;
  const repairs = escalation.run.mutations.filter(
    (mutation) => isRepair(mutation) && mutation.nodeId === escalation.nodeId,
  );
  const agent = agentOf(node) ?? (node?.definition.action === 'agent' ? node.id : undefined);
  return (
    <>
      {agent && <Conversation key={`${runId} ${agent}`} runId={runId} agentId={agent} />}
      {node && node.index !== null && (
        <Section title="The item" note={`At index ${node.index} of the list`}>
          <Value label="the item" value={node.item} />
        </Section>
      )}
      <Input key={runId} runId={runId} />
      {incident.openCount > 1 && <Members incidentId={incident.id} current={escalation.id} />}
      {diagnosis && (
        <Section title="Diagnosis">
          <Diagnosis diagnosis={diagnosis} />
        </Section>
      )}
      {affectedNodeIds.length > 0 && (
        <Section title="Computed from this output">
          <p className="flex flex-wrap gap-2">
            {affectedNodeIds.map((id) => (
              <Link key={id} href={runHref(runId, id)} className="py-0.5">
                <Code>{id}</Code>
              </Link>
            ))}
          </p>
        </Section>
      )}
      {ladder.length > 0 && (
        <Section title="What each level tried">
          <Ladder steps={ladder} />
        </Section>
      )}
      {node && node.attempts.length > 0 && (
        <Section title="Failure trace">
          <Attempts attempts={node.attempts} />
        </Section>
      )}
      {repairs.length > 0 && (
        <Section title="How the graph changed">
          <div className="overflow-hidden rounded-lg border [&_li]:px-3">
            <MutationRows mutations={repairs} />
          </div>
        </Section>
      )}
      <Section title="Side effects that stand">
        <SideEffects key={runId} runId={runId} />
      </Section>
    </>
  );
}

function Ladder({ steps }: { steps: Escalation['ladder'] }): ReactNode {
  return (
    <ol aria-label="Ladder">
      {[...groupBy(steps, ({ level }) => level)].map(([level, tries]) => (
        <li
          key={level}
          className="relative flex gap-3 not-last:pb-3 before:absolute before:top-6 before:bottom-0.5 before:left-2.5 before:border-edge not-last:before:border-l"
        >
          <span className="grid size-5 shrink-0 place-items-center rounded-full border border-edge font-medium text-muted text-xs">
            {level}
          </span>
          <div className="flex min-w-0 gap-x-3 max-md:flex-col">
            <p className="w-34 shrink-0 font-medium">{levelName(level)}</p>
            <div className="wrap-anywhere min-w-0 text-muted">
              {[...groupBy(tries, ({ summary }) => summary)].map(([summary, { length }]) => (
                <p key={summary}>
                  <Sentence text={summary} /> {length > 1 && `(${length} times)`}
                </p>
              ))}
            </div>
          </div>
        </li>
      ))}
    </ol>
  );
}

function Input({ runId }: { runId: string }): ReactNode {
  return (
    <Section title="The run's input">
      <Loaded query={useAnswer(InputQuery, { id: runId })}>
        {({ run }) => <Value label="the run's input" value={run?.input} />}
      </Loaded>
    </Section>
  );
}
