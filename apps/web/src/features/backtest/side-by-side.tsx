import type { ReactNode } from 'react';
import type { Tone } from '../../ui/tone.ts';

const MOST_ROWS = 200;

/** A side has no text where only the other has a line. */
interface Row {
  left?: string;
  right?: string;
  differs: boolean;
}

/** Each run of added lines goes beside the removed lines before it. */
function rowsOf(diff: readonly string[]): Row[] {
  const rows: Row[] = [];
  let unpaired = 0;
  for (const line of diff) {
    const text = line.slice(2);
    if (line.startsWith('-')) rows.push({ left: text, differs: true });
    else if (line.startsWith('+')) rows.splice(unpaired, 1, { ...rows[unpaired++], right: text, differs: true });
    else unpaired = rows.push({ left: text, right: text, differs: false });
  }
  return rows;
}

function Cell({ text, mark, tone }: { text?: string; mark?: string; tone: Tone }): ReactNode {
  const isMarked = mark !== undefined && text !== undefined;
  return (
    <td data-tone={tone} className={`px-2 align-top first:border-r ${isMarked ? 'bg-tone-soft' : 'text-muted'}`}>
      <span className="flex gap-2">
        <span className="w-2 shrink-0 select-none text-tone">{isMarked && mark}</span>
        <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">{text}</span>
      </span>
    </td>
  );
}

export function SideBySide({ diff, before }: { diff: readonly string[]; before: string }): ReactNode {
  const rows = rowsOf(diff);
  return (
    <div className="overflow-hidden rounded-md border">
      <table className="w-full table-fixed text-xs">
        <thead className="border-b bg-sunken text-left text-muted">
          <tr>
            <th className="border-r px-2 py-1 font-medium">{before}</th>
            <th className="px-2 py-1 font-medium">On the current file</th>
          </tr>
        </thead>
        <tbody className="font-mono leading-5">
          {rows.slice(0, MOST_ROWS).map(({ left, right, differs }, place) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
            <tr key={place}>
              <Cell text={left} mark={differs ? '−' : undefined} tone="bad" />
              <Cell text={right} mark={differs ? '+' : undefined} tone="good" />
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && (
        <p className="border-t px-2 py-1 text-muted text-xs">And {rows.length - MOST_ROWS} more lines.</p>
      )}
    </div>
  );
}
