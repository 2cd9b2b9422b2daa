import clsx from 'clsx';
import type { ReactNode } from 'react';

export interface Column<T> {
  title: string;
  /** Stands for the title in the heading. */
  heading?: ReactNode;
  cell(row: T): ReactNode;
  /** For the heading and the cells alike: width, alignment, and the screens that leave it out. */
  className?: string;
}

interface TableProps<T> {
  label: string;
  columns: Column<T>[];
  rows: readonly T[];
  keyOf(row: T): string;
}

const CELL = 'px-2 first:pl-4 last:pr-4 md:first:pl-5 md:last:pr-5';

export function Table<T>({ label, columns, rows, keyOf }: TableProps<T>): ReactNode {
  return (
    <table aria-label={label} className="w-full table-fixed text-left">
      <thead>
        <tr className="h-8 bg-sunken text-muted text-xs">
          {columns.map(({ title, heading, className }) => (
            <th key={title} scope="col" className={clsx(CELL, className)}>
              {heading ?? <span className="font-medium text-muted">{title}</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={keyOf(row)} className="relative border-t has-[.stretched]:hover:bg-sunken">
            {columns.map(({ title, cell, className }) => (
              <td key={title} className={clsx(CELL, 'wrap-anywhere py-2.5', className)}>
                {cell(row)}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
