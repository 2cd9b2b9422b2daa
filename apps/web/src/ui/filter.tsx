import clsx from 'clsx';
import { Check, ChevronDown, X } from 'lucide-react';
import { DropdownMenu as Menu } from 'radix-ui';
import type { ReactNode } from 'react';
import { useUrl } from '../lib/url.ts';
import { Button, buttonClass } from './button.tsx';

interface FilterProps<T extends string> {
  /** Its parameter in the URL. */
  name: string;
  label: string;
  values: readonly T[];
  labelOf?(value: T): string;
  multiple?: boolean;
  /** Other parameters that a choice here removes. */
  replaces?: readonly string[];
}

export function Filter<T extends string>({
  name,
  label,
  values,
  labelOf = String,
  multiple,
  replaces = [],
}: FilterProps<T>): ReactNode {
  const url = useUrl();
  const chosen = url.all(name, values);
  const toggle = (value: T, on: boolean): void => {
    const others = multiple ? chosen.filter((other) => other !== value) : [];
    url.set({
      ...Object.fromEntries(replaces.map((other) => [other, null])),
      [name]: on ? [...others, value] : others,
    });
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className={clsx(buttonClass(), 'max-w-full', chosen.length === 0 && 'border-dashed shadow-none')}>
        <span className="font-normal text-muted">{label}</span>
        {chosen.length > 0 && (
          <span className="truncate">
            {chosen.length > 2 ? `${chosen.length} chosen` : chosen.map(labelOf).join(', ')}
          </span>
        )}
        <ChevronDown className="text-muted" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className="popover max-h-96 min-w-44 overflow-y-auto p-1 outline-none"
        >
          {values.length === 0 && (
            <Menu.Item disabled className="px-2 py-1.5 text-muted">
              Nothing to choose from
            </Menu.Item>
          )}
          {values.map((value) => (
            <Menu.CheckboxItem
              key={value}
              checked={chosen.includes(value)}
              onCheckedChange={(on) => toggle(value, on)}
              onSelect={(event) => multiple && event.preventDefault()}
              className="flex cursor-pointer items-center justify-between gap-4 rounded px-2 py-1.5 outline-none data-highlighted:bg-hover"
            >
              {labelOf(value)}
              <Menu.ItemIndicator>
                <Check />
              </Menu.ItemIndicator>
            </Menu.CheckboxItem>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}

export function ClearFilters({ names }: { names: readonly string[] }): ReactNode {
  const url = useUrl();
  if (!names.some(url.get)) return null;
  return (
    <Button variant="quiet" icon={X} onClick={() => url.set(Object.fromEntries(names.map((name) => [name, null])))}>
      Clear filters
    </Button>
  );
}
