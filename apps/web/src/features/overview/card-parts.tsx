import { ArrowRight, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from '../../ui/link.tsx';

export function SeeAll({ href, children }: { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className="flex h-6 items-center gap-1 text-muted hover:text-ink">
      {children} <ArrowRight />
    </Link>
  );
}

export function AllClear({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="m-auto flex items-center gap-2 px-4 py-6 text-muted">
      <CircleCheck className="text-good" /> {children}
    </p>
  );
}
