import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { useUrl } from '../../lib/url.ts';

const OpenedMutation = dynamic(async () => (await import('./opened-mutation.tsx')).OpenedMutation);

/** Shows the mutation that the URL names, if any. */
export function MutationDialog(): ReactNode {
  const url = useUrl();
  const id = url.get('mutation');
  return id && <OpenedMutation key={id} id={id} onClose={() => url.go({ mutation: null })} />;
}
