import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

/** It does not prefetch, or every page would load every other page's script. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
