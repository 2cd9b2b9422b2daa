import { Eye } from 'lucide-react';
import type { ReactNode } from 'react';
import { useViewer } from './viewer.tsx';

/** Tells a viewer why there are no buttons. */
export function ReadOnlyNote({ task }: { task: string }): ReactNode {
  if (useViewer().canOperate) return null;
  return (
    <p className="flex items-center gap-1.5 text-muted text-xs">
      <Eye /> You are signed in as a viewer. To {task}, sign in as an operator or an admin.
    </p>
  );
}
