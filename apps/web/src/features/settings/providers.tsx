import { KeyRound, Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { SimulatedBadge, State } from '../../ui/badge.tsx';
import { ListBody } from '../../ui/page.tsx';
import { Code } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { BREAKER_LOOKS } from '../../words/looks.ts';
import { STATED_WAIT } from '../breakers/breaker-look.ts';

const ProvidersQuery = graphql(
  `query Providers { providers { name type baseUrl apiKeyEnv ready simulated state waitUntil } }`,
);

type Provider = ResultOf<typeof ProvidersQuery>['providers'][number];

function status({ ready, state, waitUntil }: Provider): ReactNode {
  if (!ready) return <State label="No key set" tone="neutral" icon={KeyRound} />;
  if (state === 'CLOSED' && waitUntil) return <State {...STATED_WAIT} label="Asked for a wait" />;
  const look = BREAKER_LOOKS[state];
  return <State {...look} label={state === 'CLOSED' ? 'Ready' : `Breaker ${look.label.toLowerCase()}`} />;
}

const COLUMNS: Column<Provider>[] = [
  {
    title: 'Provider',
    cell: ({ name, simulated }) => (
      <span className="flex flex-wrap items-center gap-x-2 font-medium">
        {name} {simulated && <SimulatedBadge />}
      </span>
    ),
  },
  { title: 'Type', className: 'w-40 text-muted max-md:hidden', cell: ({ type }) => type },
  { title: 'Address', className: 'text-muted max-lg:hidden', cell: ({ baseUrl }) => baseUrl ?? "The provider's own" },
  {
    title: 'Key',
    className: 'text-muted max-md:hidden',
    cell: ({ apiKeyEnv }) => (apiKeyEnv ? <Code>{apiKeyEnv}</Code> : 'None needed'),
  },
  { title: 'State', className: 'w-44', cell: (provider) => <span className="flex">{status(provider)}</span> },
];

export function Providers(): ReactNode {
  return (
    <Loaded query={useLive(ProvidersQuery, {}, ['breakerChanged'])}>
      {({ providers }) =>
        providers.length === 0 ? (
          <Empty icon={Plug} title="No provider is set up">
            Put a key such as <Code>OPENAI_API_KEY</Code> in <Code>.env</Code>, or name a provider in{' '}
            <Code>reweave.yaml</Code>, and restart the server.
          </Empty>
        ) : (
          <ListBody>
            <Table label="Providers" columns={COLUMNS} rows={providers} keyOf={({ name }) => name} />
            <p className="border-t px-4 py-3 text-muted text-xs md:px-5">
              Providers are set in <Code>reweave.yaml</Code>, and their keys in the environment or <Code>.env</Code>.
            </p>
          </ListBody>
        )
      }
    </Loaded>
  );
}
