import { type ReactNode, useState } from 'react';
import { runMutation, runQuery } from '../../../api/client.ts';
import { type Enum, graphql, type ResultOf, type VariablesOf } from '../../../api/graphql.ts';
import { useLive, useOnce } from '../../../api/live.ts';
import { plural } from '../../../lib/format.ts';
import { stringifyJson } from '../../../lib/json.ts';
import { Checkbox, TextField } from '../../../ui/field.tsx';
import { FormDialog } from '../../../ui/form-dialog.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Code, Sentence } from '../../../ui/sentence.tsx';
import { Loaded } from '../../../ui/states.tsx';
import { toast } from '../../../ui/toast.tsx';
import { SideEffects } from '../../run/side-effects.tsx';
import { WhatGoesAgain } from '../../run/what-goes-again.tsx';
import { RunName } from '../../runs/run-name.tsx';
import { OutcomeFragment, outcomeOf, wordsFor } from '../outcome.ts';
import type { Escalation, Recommendation } from '../use-escalation.ts';
import { Covered, type Member, readMembers } from './covered.tsx';

const ResolveOne = graphql(
  `mutation Resolve($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }`,
);

const ResolveAll = graphql(`
  mutation ResolveIncident($input: ResolveEscalationInput!, $ids: [ID!]) {
    resolveIncident(input: $input, escalationIds: $ids) { succeeded refused refusals { message } }
  }
`);

const OutcomeQuery = graphql(`query Outcome($id: ID!) { escalation(id: $id) { ...Outcome } }`, [OutcomeFragment]);

export interface DecisionChoice {
  escalation: Escalation;
  action: Enum<'ResolutionAction'>;
  recommendation?: Recommendation;
  /** One run of the incident was opened, to be decided by itself. */
  alone?: boolean;
}

export interface DecisionProps {
  choice: DecisionChoice;
  onClose(): void;
}

type Input = Omit<VariablesOf<typeof ResolveOne>['input'], 'id'>;

interface DecisionFormProps extends DecisionProps {
  description: string;
  /** What to send. Absent while what was typed will not do. */
  input?: Input;
  wide?: boolean;
  edited?: boolean;
  children?: ReactNode;
}

/** Those that mend a cause. They apply to a whole incident, unless one run of it was opened. */
const FIXES = ['RETRY', 'APPLY_PATCH', 'SKIP'];

/** Those after which the node, or what was built on it, runs again. */
const REDOES = [...FIXES, 'PROVIDE_OUTPUT'];

class PartlyDone extends Error {}

function tooLate(outcome?: ResultOf<typeof OutcomeFragment> | null): string | undefined {
  return outcome && outcome.status !== 'OPEN'
    ? `This closed while you were deciding. ${outcomeOf(outcome)}.`
    : undefined;
}

/** What every decision shares: which runs it applies to, the note, and what happens if someone else was quicker. */
export function DecisionForm({
  choice: { escalation, action, alone },
  description,
  input,
  children,
  ...dialog
}: DecisionFormProps): ReactNode {
  const { id, incident, kind, run } = escalation;
  const abort = action === 'ABORT' || (action === 'REJECT' && !escalation.rejectionSkips);
  // The description is then the run's own question, in which a backtick is no markup.
  const isAnswer = kind === 'QUESTION' && action === 'PROVIDE_OUTPUT';
  const mayRedo = REDOES.includes(action) && kind !== 'APPROVAL' && kind !== 'QUESTION' && !escalation.ofRun;
  const shared = incident.openCount > 1;
  const [all, setAll] = useState(shared && !alone && !escalation.ofRun && kind === 'FAILURE' && FIXES.includes(action));
  const [phase, setPhase] = useState<'open' | 'sending' | 'over'>('open');
  const [readings, setReadings] = useState(0);
  // Read once, so that the decision goes to the runs that were shown and to none that has joined since.
  const listed = useOnce<Member[]>(String(readings), async () => (shared ? readMembers(incident.id, abort) : []));
  const members = listed.outdated ? undefined : listed.data;
  const ids = [...new Set([id, ...(members ?? []).map((member) => member.id)])];
  const count = members ? ids.length : incident.openCount;
  const late = tooLate(useLive(OutcomeQuery, { id }, ['escalationChanged']).data?.escalation);
  const { verb, done } = wordsFor(escalation, action);

  const decideAll = async (decision: Input): Promise<string> => {
    if (abort) {
      const now = new Map((await readMembers(incident.id, true)).map((member) => [member.id, stringifyJson(member)]));
      if (members?.some((member) => now.has(member.id) && now.get(member.id) !== stringifyJson(member))) {
        setReadings(readings + 1);
        throw new Error(
          'These runs have had more side effects since they were listed, so none was aborted. Look again.',
        );
      }
    }
    const { resolveIncident: result } = await runMutation(ResolveAll, { input: { ...decision, id: incident.id }, ids });
    if (result.refused === 0) return `${done} for ${plural(result.succeeded, 'escalation')}.`;
    const reasons = [...new Set(result.refusals.map(({ message }) => message))].slice(0, 3).join(' ');
    throw new PartlyDone(`${done} for ${result.succeeded} of ${ids.length}, and not for the rest. ${reasons}`);
  };
  const decideOne = async (decision: Input): Promise<string> => {
    await runMutation(ResolveOne, { input: { ...decision, id } });
    return `${done}.`;
  };
  const submit = async ({ note, remember }: Record<string, string | undefined>): Promise<void> => {
    setPhase('sending');
    try {
      toast(await (all ? decideAll : decideOne)({ ...input, note, remember: remember ? true : undefined }));
    } catch (error) {
      const partly = error instanceof PartlyDone;
      const lost = !partly && tooLate((await runQuery(OutcomeQuery, { id }).catch(() => undefined))?.escalation);
      setPhase(partly || lost ? 'over' : 'open');
      throw lost ? new Error(lost) : error;
    }
  };
  return (
    <FormDialog
      {...dialog}
      title={verb}
      description={
        isAnswer ? <span className="whitespace-pre-wrap">{description}</span> : <Sentence text={description} />
      }
      submitLabel={all ? `${verb} for all ${count}` : verb}
      danger={abort}
      disabled={!input || phase === 'over' || (phase === 'open' && Boolean(late)) || (all && !members)}
      onSubmit={submit}
    >
      {phase === 'open' && late && (
        <Notice tone="warn" role="alert">
          {late}
        </Notice>
      )}
      {!all && (
        <p className="flex items-baseline gap-2 font-medium">
          <span className="shrink-0 font-normal text-muted">{escalation.workflow}</span>
          <RunName run={run} />
          {shared && <Code>{escalation.nodeId}</Code>}
        </p>
      )}
      {abort && !all && <SideEffects runId={run.id} />}
      {children}
      {mayRedo && escalation.nodeId && (
        <WhatGoesAgain
          runId={run.id}
          nodeId={escalation.nodeId}
          itself={action === 'RETRY' || action === 'APPLY_PATCH'}
        />
      )}
      {shared && (
        <Checkbox
          label={`Decide all ${count} escalations of this incident`}
          hint={
            all
              ? `Only the runs listed here. Any other needs a decision of its own.${mayRedo ? ' Side effects that would go again are shown for one run only: open another to see its own.' : ''}`
              : 'Otherwise only the one that is named above.'
          }
          checked={all}
          onChange={({ target }) => setAll(target.checked)}
        />
      )}
      {all && (
        <Loaded query={{ ...listed, data: members }}>{(list) => <Covered members={list} abort={abort} />}</Loaded>
      )}
      {escalation.rememberable.includes(action) && (
        <Checkbox
          name="remember"
          label="Remember this fix"
          hint="It will be applied to the same failure without asking. You can revoke it under Mutations."
        />
      )}
      <TextField label="Note (optional)" name="note" placeholder="Why, for the record" />
    </FormDialog>
  );
}
