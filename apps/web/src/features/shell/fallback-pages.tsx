'use client';

import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { buttonClass } from '../../ui/button.tsx';
import { Link } from '../../ui/link.tsx';
import { Page } from '../../ui/page.tsx';
import { Empty, Failed } from '../../ui/states.tsx';

export function NotFoundPage(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no such page"
        action={
          <Link href="/" className={buttonClass()}>
            Go to the overview
          </Link>
        }
      >
        Check the address, or start again from the overview.
      </Empty>
    </Page>
  );
}

export function ErrorPage({ error }: { error: Error }): ReactNode {
  return (
    <Page title="Something went wrong">
      <Failed error={error} retry={() => location.reload()} />
    </Page>
  );
}
