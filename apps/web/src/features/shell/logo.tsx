import type { ReactNode } from 'react';

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <svg
        aria-hidden="true"
        viewBox="0 0 24 24"
        fill="none"
        strokeWidth="2.2"
        strokeLinecap="round"
        className="size-6"
      >
        <rect x=".5" y=".5" width="23" height="23" rx="6" fill="#17181c" stroke="#3a3d46" strokeWidth="1" />
        <path d="M5 16c7 0 7-8 14-8" stroke="#b9a3ff" />
        <path d="M5 8c2.2 0 3.7.8 4.9 1.9M19 16c-2.2 0-3.7-.8-4.9-1.9" stroke="#fff" />
      </svg>
      Reweave
    </span>
  );
}
