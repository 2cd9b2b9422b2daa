import { useGraphiQL } from '@graphiql/react';
import { GraphiQL } from 'graphiql';
import 'graphiql/setup-workers/webpack';
import 'graphiql/style.css';
import { type ReactNode, type Ref, useImperativeHandle, useRef, useState } from 'react';
import { theme } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { ConnectionState } from '../shell/connection.tsx';
import { EXAMPLES } from './examples.ts';
import { createTransport } from './transport.ts';
import './explorer.css';

const TABS = EXAMPLES.map((query) => ({ query }));

/** Only a child of GraphiQL can reach its editors. */
function TypedVariables({ ref }: { ref: Ref<() => string> }): ReactNode {
  const editor = useGraphiQL((state) => state.variableEditor);
  useImperativeHandle(ref, () => () => editor?.getValue() ?? '');
  return null;
}

export function Explorer(): ReactNode {
  const typed = useRef<() => string>(null);
  const [transport] = useState(() => createTransport(() => typed.current?.() ?? ''));
  return (
    <>
      <div className="explorer grid min-h-0 grow max-md:min-h-160">
        <GraphiQL
          transport={transport}
          defaultTabs={TABS}
          forcedTheme={useStore(theme)}
          brand={<span />}
          defaultEditorToolsVisibility={false}
        >
          <TypedVariables ref={typed} />
        </GraphiQL>
      </div>
      <footer className="flex shrink-0 flex-wrap items-center gap-x-3 border-t px-4 py-1.5 text-muted text-xs md:px-5">
        <ConnectionState />
        Queries and subscriptions use your session, unless you give an Authorization header.
      </footer>
    </>
  );
}
