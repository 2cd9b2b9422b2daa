import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { Button } from '../../ui/button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { breakerLook, holdsTraffic } from './breaker-look.ts';
import type { Breaker } from './breaker-tile.tsx';
import { Diversions } from './outage-note.tsx';

const SetBreaker = graphql(`
  mutation SetBreaker($id: ID!, $state: BreakerState!, $reason: String!) { setBreaker(id: $id, state: $state, reason: $reason) { id } }
`);

const OVERRIDES = {
  OPEN: { verb: 'Force open', description: 'Nothing is sent this way until someone resets it.' },
  CLOSED: {
    verb: 'Reset',
    description:
      'The breaker closes, and forgets its failures and any wait. Traffic comes back at once, with no probe.',
  },
};

type Next = keyof typeof OVERRIDES;

function statusText(breaker: Breaker): string {
  return breaker.forced ? `forced open by ${breaker.changedBy}` : breakerLook(breaker).label.toLowerCase();
}

/** The dialog is kept apart from its button, which goes when the breaker's state changes. */
export function Override({ breaker }: { breaker: Breaker }): ReactNode {
  const [chosen, choose] = useState<Next>();
  const offered = [...(breaker.forced ? [] : ['OPEN' as const]), ...(holdsTraffic(breaker) ? ['CLOSED' as const] : [])];
  return (
    <>
      {offered.map((next) => (
        <Button key={next} aria-haspopup="dialog" onClick={() => choose(next)} className="text-ink text-xs">
          {OVERRIDES[next].verb}
        </Button>
      ))}
      {chosen && <OverrideDialog breaker={breaker} next={chosen} onClose={() => choose(undefined)} />}
    </>
  );
}

function OverrideDialog({ breaker, next, onClose }: { breaker: Breaker; next: Next; onClose(): void }): ReactNode {
  const { verb, description } = OVERRIDES[next];
  const status = statusText(breaker);
  const [atFirst] = useState(status);
  return (
    <FormDialog
      title={`${verb}: ${breaker.name}`}
      description={description}
      submitLabel={verb}
      danger={next === 'OPEN'}
      onClose={onClose}
      onSubmit={({ reason = '' }) => runMutation(SetBreaker, { id: breaker.id, state: next, reason })}
    >
      <TextField label="Reason" name="reason" required />
      {next === 'OPEN' && (
        <div className="flex flex-col gap-1 rounded-md border bg-sunken px-2.5 py-2">
          <p className="text-muted text-xs">While it is open</p>
          <Diversions diversions={breaker.diversions} />
        </div>
      )}
      {status !== atFirst && (
        <Notice tone="warn" role="status">
          This breaker has changed since you began: it is now {status}.
        </Notice>
      )}
    </FormDialog>
  );
}
