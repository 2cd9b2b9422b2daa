import type { ReactNode } from 'react';
import { isRecord, printJson, tryParseJson } from '../../lib/json.ts';
import { FileChips } from '../../ui/file-chips.tsx';
import { label } from '../../words/labels.ts';

/** JSON is indented, also where it is sent as text, unless that would change more than its spacing. */
function textOf(value: unknown): string {
  if (typeof value !== 'string') return printJson(value);
  const inner = /^[[{]/.test(value) ? printJson(tryParseJson(value).value) : '';
  return inner && inner.replace(/\s/g, '') === value.replace(/\s/g, '') ? inner : value;
}

/** Every field of an action or a patch's step, under its own name. Nothing is cut, since all of it is being decided. */
export function Fields({ value }: { value: unknown }): ReactNode {
  return (
    <dl className="divide-y rounded-lg border bg-sunken">
      {Object.entries(isRecord(value) ? value : { action: value }).map(([name, field]) => (
        <div key={name} className="flex items-baseline gap-3 px-3 py-2">
          <dt className="w-16 shrink-0 text-muted text-xs">{name === 'url' ? 'URL' : label(name)}</dt>
          <dd className="wrap-anywhere flex min-w-0 flex-col gap-2 whitespace-pre-wrap font-mono text-xs">
            {textOf(field)}
            <FileChips value={field} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
