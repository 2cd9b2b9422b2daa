import { CircleCheck, FlaskConical, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { type Look, StateIcon } from '../../ui/badge.tsx';
import { ForOperators } from './viewer.tsx';

const DemoQuery = graphql(`query Demo { demo { providers { name broken } } }`);

const SetProvider = graphql(`
  mutation SetDemoProvider($name: String!, $broken: Boolean!) {
    setDemoProvider(name: $name, broken: $broken) { providers { name } }
  }
`);

const WORKING: Look = { label: 'Working', tone: 'good', icon: CircleCheck };
const BROKEN: Look = { label: 'Broken', tone: 'bad', icon: Unplug };

export function DemoControl(): ReactNode {
  const providers = useLive(DemoQuery, {}, ['breakerChanged']).data?.demo?.providers ?? [];
  return (
    <section aria-label="Demo" className="rounded-lg border bg-surface p-3 pb-2">
      <p className="flex items-center gap-1.5 font-medium">
        <FlaskConical /> Simulated providers
      </p>
      <p className="mt-0.5 mb-1.5 text-muted text-xs">The runs are real. Break a provider and watch them react.</p>
      {providers.map(({ name, broken }) => (
        <div key={name} className="flex min-h-8 items-center gap-1.5">
          <StateIcon {...(broken ? BROKEN : WORKING)} />
          <span className="grow truncate">{name}</span>
          <ForOperators>
            <ActionButton
              variant={broken ? 'primary' : 'secondary'}
              aria-label={`${broken ? 'Mend' : 'Break'} ${name}`}
              action={() => runMutation(SetProvider, { name, broken: !broken })}
              className="text-xs md:h-6"
            >
              {broken ? 'Mend' : 'Break'}
            </ActionButton>
          </ForOperators>
        </div>
      ))}
    </section>
  );
}
