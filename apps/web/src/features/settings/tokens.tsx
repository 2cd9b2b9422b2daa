import { KeyRound, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runMutation } from '../../api/client.ts';
import { type Enum, graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf } from '../../lib/collections.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { SelectField, TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Notice } from '../../ui/notice.tsx';
import { ListBody, Toolbar } from '../../ui/page.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ago, Countdown } from '../../ui/time.tsx';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';
import { useViewer } from '../shell/viewer.tsx';

const TokensQuery = graphql(
  `query Tokens { tokens { id name kind role workflows expiresAt createdAt createdBy lastUsedAt revokedAt } }`,
);
const CreateToken = graphql(
  `mutation CreateToken($name: String!, $role: Role!, $expiresIn: String, $workflows: [String!]) {
    createToken(name: $name, role: $role, expiresIn: $expiresIn, workflows: $workflows) { secret }
  }`,
);
const RevokeToken = graphql(`mutation RevokeToken($id: ID!) { revokeToken(id: $id) { id } }`);

type Token = ResultOf<typeof TokensQuery>['tokens'][number];

const ROLES: Record<Enum<'Role'>, string> = {
  VIEWER: 'Sees runs and their history, and changes nothing.',
  OPERATOR: 'Also starts runs, decides escalations, sets breakers and replays.',
  ADMIN: 'Also manages tokens and reads the audit trail.',
  WORKER: 'Only claims and completes tasks.',
};

const LIFETIMES = { '': 'Never', '1d': 'In a day', '30d': 'In 30 days', '90d': 'In 90 days', '365d': 'In a year' };

const COLUMNS: Column<Token>[] = [
  { title: 'Name', className: 'font-medium', cell: (token) => <Name token={token} /> },
  { title: 'Role', className: 'w-22 md:w-32', cell: ({ role }) => label(role) },
  {
    title: 'Workflows',
    className: 'text-muted max-md:hidden',
    cell: ({ workflows }) => workflows?.join(', ') ?? 'All',
  },
  {
    title: 'Created',
    className: 'text-muted max-md:hidden',
    cell: ({ createdAt, createdBy }) => (
      <>
        <Ago at={createdAt} />
        {createdBy && ` by ${createdBy}`}
      </>
    ),
  },
  {
    title: 'Last used',
    className: 'w-32 text-muted max-md:hidden',
    cell: ({ lastUsedAt }) => (lastUsedAt ? <Ago at={lastUsedAt} /> : 'Never'),
  },
  {
    title: 'Expires',
    className: 'w-32 text-muted max-md:hidden',
    cell: ({ kind, expiresAt }) => (expiresAt ? <Countdown to={expiresAt} coarse /> : kind === 'TOKEN' && 'Never'),
  },
  {
    title: 'Access',
    className: 'w-28 text-right',
    cell: (token) => {
      const end = endOf(token);
      return end ? <Badge label={end} /> : <Revoke token={token} />;
    },
  },
];

function endOf({ revokedAt, expiresAt }: Token): string | undefined {
  if (revokedAt) return 'Revoked';
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? 'Expired' : undefined;
}

export function Tokens(): ReactNode {
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <Toolbar>
        <p className="grow basis-48 text-muted">A token signs a person or a program in to this tenant.</p>
        <DialogButton
          variant="primary"
          icon={Plus}
          dialog={(close) => <CreateDialog onCreated={setSecret} onClose={close} />}
        >
          New token
        </DialogButton>
      </Toolbar>
      <Loaded query={useLive(TokensQuery, {})}>
        {({ tokens }) =>
          tokens.length === 0 ? (
            <Empty icon={KeyRound} title="No tokens">
              Make one for each person and program, so that the audit trail can tell them apart.
            </Empty>
          ) : (
            <ListBody>
              <Table label="Tokens" columns={COLUMNS} rows={tokens} keyOf={({ id }) => id} />
            </ListBody>
          )
        }
      </Loaded>
      {secret && (
        <Dialog
          title="Your new token"
          description="Copy it now. It is stored only as a hash, and cannot be shown again."
          keepOpen
          onClose={() => setSecret(undefined)}
        >
          <div className="p-5">
            <Value label="the token" value={secret} />
          </div>
          <footer className="flex justify-end border-t bg-sunken px-5 py-3">
            <Button variant="primary" onClick={() => setSecret(undefined)}>
              I have saved it
            </Button>
          </footer>
        </Dialog>
      )}
    </>
  );
}

function CreateDialog({ onCreated, onClose }: { onCreated(secret: string): void; onClose(): void }): ReactNode {
  const [role, setRole] = useState<Enum<'Role'>>('VIEWER');
  const create = async ({ name = '', expiresIn, only }: Partial<Record<string, string>>): Promise<void> => {
    const workflows = only?.trim() ? only.split(',').map((workflow) => workflow.trim()) : null;
    onCreated(
      (await runMutation(CreateToken, { name, role, expiresIn: expiresIn || null, workflows })).createToken.secret,
    );
  };
  return (
    <FormDialog
      title="New token"
      description="Its name goes on record with everything that it does."
      submitLabel="Create token"
      onClose={onClose}
      onSubmit={create}
    >
      <TextField label="Name" name="name" required />
      <SelectField
        label="Role"
        hint={ROLES[role]}
        value={role}
        onChange={({ target }) => setRole(target.value as Enum<'Role'>)}
      >
        {keysOf(ROLES).map((each) => (
          <option key={each} value={each}>
            {label(each)}
          </option>
        ))}
      </SelectField>
      <SelectField label="Expires" name="expiresIn">
        {keysOf(LIFETIMES).map((each) => (
          <option key={each} value={each}>
            {LIFETIMES[each]}
          </option>
        ))}
      </SelectField>
      <TextField label="Only these workflows" name="only" hint="With commas between. Leave it empty for all." />
    </FormDialog>
  );
}

/** No two live tokens share a name. */
function useIsOwn(token: Token): boolean {
  return useViewer().name === token.name && !endOf(token);
}

function Name({ token }: { token: Token }): ReactNode {
  return (
    <span className="flex flex-wrap items-center gap-x-2">
      {token.name} {token.kind === 'PERSON' && <Badge label="Person" />} {useIsOwn(token) && <Badge label="You" />}
    </span>
  );
}

function Revoke({ token }: { token: Token }): ReactNode {
  const { id, name, kind } = token;
  const isOwn = useIsOwn(token);
  const dialog = (close: () => void): ReactNode => (
    <FormDialog
      title={`Revoke ${name}`}
      description={
        kind === 'PERSON'
          ? 'They are signed out everywhere, and can sign in again for as long as their groups give them a role.'
          : 'It stops working at once, in open consoles and subscriptions too. This cannot be undone.'
      }
      submitLabel={isOwn ? 'Revoke and sign out' : 'Revoke'}
      danger
      onClose={close}
      onSubmit={() => runMutation(RevokeToken, { id })}
    >
      {isOwn && kind === 'TOKEN' && (
        <Notice tone="warn">
          <Sentence text="You are signed in with this token, and will be signed out. To come back you need another: make it first, or run `reweave token create` on the server." />
        </Notice>
      )}
    </FormDialog>
  );
  return (
    <DialogButton dialog={dialog} className="-my-1">
      Revoke
    </DialogButton>
  );
}
