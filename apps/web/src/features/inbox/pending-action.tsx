import type { ReactNode } from 'react';
import { isRecord } from '../../lib/json.ts';
import { Value } from '../../ui/value.tsx';
import { label } from '../../words/labels.ts';

/** Every field of the action, under its own name. Nothing is left out, since all of it is being approved. */
export function PendingAction({ action }: { action: unknown }): ReactNode {
  if (!isRecord(action)) return <Value label="the action" value={action} />;
  return (
    <dl className="divide-y rounded-lg border bg-sunken">
      {Object.entries(action).map(([name, value]) => (
        <div key={name} className="flex items-baseline gap-3 px-3 py-2">
          <dt className="w-16 shrink-0 text-muted text-xs">{name === 'url' ? 'URL' : label(name)}</dt>
          <dd className="wrap-anywhere min-w-0 whitespace-pre-wrap font-mono text-xs">
            {isRecord(value) && Object.keys(value).length > 0
              ? Object.entries(value).map(([key, inner]) => (
                  <p key={key}>
                    <span className="text-muted">{key}:</span> {JSON.stringify(inner)}
                  </p>
                ))
              : typeof value === 'string'
                ? value
                : JSON.stringify(value)}
          </dd>
        </div>
      ))}
    </dl>
  );
}
