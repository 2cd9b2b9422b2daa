import { createTransport } from '@graphiql/toolkit';
import { GraphiQL } from 'graphiql';
import 'graphiql/setup-workers/webpack';
import 'graphiql/style.css';
import { type ReactNode, useMemo } from 'react';
import { openSocket } from '../../api/changes.ts';
import { theme } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { EXAMPLES } from './examples.ts';
import './explorer.css';

const TABS = EXAMPLES.map((query) => ({ query }));

export function Explorer(): ReactNode {
  const transport = useMemo(
    () => createTransport({ url: '/graphql', subscriptionClient: openSocket(), enableIncrementalDelivery: false }),
    [],
  );
  return (
    <div className="explorer grid min-h-0 grow max-md:min-h-160">
      <GraphiQL
        transport={transport}
        defaultTabs={TABS}
        forcedTheme={useStore(theme)}
        brand={<span />}
        defaultEditorToolsVisibility={false}
      />
    </div>
  );
}
