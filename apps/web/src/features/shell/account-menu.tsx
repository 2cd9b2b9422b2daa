import { ChevronsUpDown, LogOut } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { signOut } from '../../api/session.ts';
import { theme, zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { label } from '../../words/labels.ts';
import { useViewer } from './viewer.tsx';

export function AccountMenu(): ReactNode {
  const { name, role, tenant } = useViewer();
  const chosenTheme = useStore(theme);
  const chosenZone = useStore(zone);
  return (
    <Popover.Root>
      <Popover.Trigger
        title="Account and preferences"
        className="flex items-center gap-2 rounded-md px-2 py-1.5 text-left hover:bg-ink/4"
      >
        <span
          aria-hidden
          className="grid size-7 shrink-0 place-items-center rounded-full bg-ink/10 font-medium text-xs uppercase"
        >
          {[...name][0]}
        </span>
        <span className="min-w-0 grow *:block *:truncate">
          <span className="font-medium">{name}</span>
          <span className="text-muted text-xs">
            {label(role)} · {tenant}
          </span>
        </span>
        <ChevronsUpDown className="text-muted" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Preferences"
          side="top"
          align="start"
          sideOffset={4}
          className="popover flex w-72 flex-col gap-3 p-3"
        >
          <div className="flex items-center justify-between">
            Theme
            <Segmented
              label="Theme"
              value={chosenTheme}
              options={{ system: 'System', light: 'Light', dark: 'Dark' }}
              onChange={theme.set}
            />
          </div>
          <div className="flex items-center justify-between">
            Times
            <Segmented label="Times" value={chosenZone} options={{ local: 'Local', utc: 'UTC' }} onChange={zone.set} />
          </div>
          <ActionButton icon={LogOut} action={signOut}>
            Sign out
          </ActionButton>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
