import type { ReactNode } from 'react';
import { formatCost } from '../lib/format.ts';

export function Cost({ usd, known }: { usd: number; known: boolean }): ReactNode {
  return (
    <span title={known ? undefined : 'A model that was called has no price in the settings'} className="relative">
      {formatCost(usd, known)}
    </span>
  );
}
