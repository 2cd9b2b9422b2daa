import { createContext, type ReactNode, use } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';

export const ViewerQuery = graphql(
  `query Viewer { viewer { name role tenant demo workflows } providers { name simulated } }`,
);

type Viewer = ResultOf<typeof ViewerQuery>['viewer'];

export const ViewerContext = createContext<Viewer>({
  name: '',
  role: 'VIEWER',
  tenant: '',
  demo: false,
  workflows: null,
});

export function useViewer(): Viewer & { canOperate: boolean; seesAll: boolean } {
  const viewer = use(ViewerContext);
  return { ...viewer, seesAll: !viewer.workflows, canOperate: viewer.role === 'OPERATOR' || viewer.role === 'ADMIN' };
}

/** Controls that a viewer could not use, and so does not see. */
export function ForOperators({ children }: { children: ReactNode }): ReactNode {
  return useViewer().canOperate && children;
}
