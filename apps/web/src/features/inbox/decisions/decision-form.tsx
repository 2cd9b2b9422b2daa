import { type ReactNode, useState } from 'react';
import { change } from '../../../api/client.ts';
import { type Enum, graphql, type VariablesOf } from '../../../api/graphql.ts';
import { useLive } from '../../../api/live.ts';
import { plural } from '../../../lib/format.ts';
import { Checkbox, TextField } from '../../../ui/field.tsx';
import { FormDialog } from '../../../ui/form-dialog.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Sentence } from '../../../ui/sentence.tsx';
import { toast } from '../../../ui/toast.tsx';
import { decisionWords } from '../../../words/labels.ts';
import { OutcomeFragment, outcomeOf } from '../outcome.ts';
import type { Escalation, Recommendation } from '../use-escalation.ts';

const ResolveOne = graphql(
  `mutation Resolve($input: ResolveEscalationInput!) { resolveEscalation(input: $input) { id } }`,
);

const ResolveAll = graphql(`
  mutation ResolveIncident($input: ResolveEscalationInput!) { resolveIncident(input: $input) { succeeded refused refusals { message } } }
`);

const OutcomeQuery = graphql(`query Outcome($id: ID!) { escalation(id: $id) { ...Outcome } }`, [OutcomeFragment]);

export interface Choice {
  escalation: Escalation;
  action: Enum<'ResolutionAction'>;
  recommendation?: Recommendation;
}

export interface DecisionProps {
  choice: Choice;
  onClose(): void;
}

type Input = Omit<VariablesOf<typeof ResolveOne>['input'], 'id'>;

interface DecisionFormProps extends DecisionProps {
  description: string;
  /** What to send. Absent while what was typed will not do. */
  input?: Input;
  wide?: boolean;
  children?: ReactNode;
}

/** Those that mend a cause. They can be remembered, and apply to a whole incident unless a person says otherwise. */
const FIXES = ['RETRY', 'APPLY_PATCH', 'SKIP'];

async function resolveAll(id: string, input: Input): Promise<string> {
  const { succeeded, refused, refusals } = (await change(ResolveAll, { input: { ...input, id } })).resolveIncident;
  if (refused > 0) throw new Error(`Decided ${succeeded} of ${succeeded + refused}. ${refusals[0]?.message ?? ''}`);
  return ` for ${plural(succeeded, 'escalation')}`;
}

/** What every decision shares: who it applies to, the note, and what happens if someone else was quicker. */
export function DecisionForm({
  choice: { escalation, action },
  description,
  input,
  children,
  ...dialog
}: DecisionFormProps): ReactNode {
  const { id, incident, kind } = escalation;
  const isFix = FIXES.includes(action) && kind === 'FAILURE';
  const [all, setAll] = useState(isFix && incident.openCount > 1);
  const [sending, setSending] = useState(false);
  const outcome = useLive(OutcomeQuery, { id }, ['escalationChanged']).data?.escalation;
  const taken = outcome && outcome.status !== 'OPEN' && !sending && outcomeOf(outcome);
  const { verb, done } = decisionWords(action, kind);
  const submit = async ({ note, remember }: Record<string, string | undefined>): Promise<void> => {
    const decision = { ...input, note, remember: Boolean(remember) };
    setSending(true);
    const sent = all
      ? resolveAll(incident.id, decision)
      : change(ResolveOne, { input: { ...decision, id } }).then(() => '');
    toast(`${done}${await sent.finally(() => setSending(false))}.`);
  };
  return (
    <FormDialog
      {...dialog}
      title={verb}
      description={<Sentence text={description} />}
      submitLabel={all ? `${verb} for all ${incident.openCount}` : verb}
      danger={action === 'ABORT'}
      disabled={!input || Boolean(taken && !all)}
      onSubmit={submit}
    >
      {taken && (
        <Notice tone="warn" role="alert">
          This has been decided meanwhile. {taken}.
        </Notice>
      )}
      {children}
      {incident.openCount > 1 && (
        <Checkbox
          label={`Decide all ${incident.openCount} escalations of this incident`}
          hint="Otherwise only the one that you are looking at."
          checked={all}
          onChange={({ target }) => setAll(target.checked)}
        />
      )}
      {isFix && (
        <Checkbox
          name="remember"
          label="Remember this fix"
          hint="The same failure will then heal by itself. You can revoke it under Mutations."
        />
      )}
      <TextField label="Note (optional)" name="note" placeholder="Why, for the record" />
    </FormDialog>
  );
}
