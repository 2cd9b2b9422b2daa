import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { ListBody } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Ago } from '../../ui/time.tsx';
import { label } from '../../words/labels.ts';

const AuditQuery = graphql(
  `query AuditTrail($first: Int, $after: String, $last: Int, $before: String) {
    auditTrail(first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager } nodes { id at by action subject reason }
    }
  }`,
  [PagerFragment],
);

const COLUMNS: Column<ResultOf<typeof AuditQuery>['auditTrail']['nodes'][number]>[] = [
  { title: 'Who', className: 'font-medium md:w-44', cell: ({ by }) => by },
  { title: 'What', className: 'md:w-48', cell: ({ action }) => label(action) },
  {
    title: 'On',
    className: 'text-muted max-md:hidden',
    cell: ({ subject }) => <span className="font-mono text-xs">{subject}</span>,
  },
  { title: 'Why', className: 'max-lg:hidden', cell: ({ reason }) => reason },
  { title: 'When', className: 'w-24 text-right text-muted', cell: ({ at }) => <Ago at={at} /> },
];

export function AuditTrail(): ReactNode {
  return (
    <Loaded query={useLive(AuditQuery, usePaging(), ['escalationChanged'])}>
      {({ auditTrail }) =>
        auditTrail.totalCount === 0 ? (
          <Empty icon={ScrollText} title="Nobody has done anything yet">
            Each decision, override and replay is recorded here, with who and why.
          </Empty>
        ) : (
          <>
            <ListBody>
              <Table label="Audit trail" columns={COLUMNS} rows={auditTrail.nodes} keyOf={({ id }) => id} />
            </ListBody>
            <Pager list={auditTrail} noun="action" />
          </>
        )
      }
    </Loaded>
  );
}
