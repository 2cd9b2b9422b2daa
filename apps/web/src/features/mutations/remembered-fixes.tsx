import { BookmarkCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { href } from '../../lib/url.ts';
import { Badge } from '../../ui/badge.tsx';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { TextField } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { Link } from '../../ui/link.tsx';
import { ListBody } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Code, Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { ForOperators } from '../shell/viewer.tsx';

const FixesQuery = graphql(
  `query RememberedFixes($first: Int, $after: String, $last: Int, $before: String) {
    rememberedFixes(first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager }
      nodes { id workflow nodeId summary rememberedBy rememberedAt revokedBy revokedAt }
    }
  }`,
  [PagerFragment],
);

const RevokeFix = graphql(`
  mutation RevokeFix($id: ID!, $reason: String) { revokeRememberedFix(id: $id, reason: $reason) { id } }
`);

export function RememberedFixes(): ReactNode {
  return (
    <Loaded query={useLive(FixesQuery, usePaging(), ['escalationChanged'])}>
      {({ rememberedFixes }) =>
        rememberedFixes.totalCount === 0 ? (
          <Empty icon={BookmarkCheck} title="No fix is remembered">
            Tick “Remember this fix” when you decide an escalation, and the same failure will heal by itself next time.
          </Empty>
        ) : (
          <>
            <ListBody>
              <ul className="divide-y border-b">
                {rememberedFixes.nodes.map((fix) => (
                  <FixRow key={fix.id} fix={fix} />
                ))}
              </ul>
            </ListBody>
            <Pager list={rememberedFixes} noun="remembered decision" />
          </>
        )
      }
    </Loaded>
  );
}

function FixRow({ fix }: { fix: ResultOf<typeof FixesQuery>['rememberedFixes']['nodes'][number] }): ReactNode {
  const revoke = (close: () => void): ReactNode => (
    <FormDialog
      title="Revoke this fix"
      description="The same failure will come to a person again. Runs that it has repaired stay as they are."
      submitLabel="Revoke"
      danger
      onClose={close}
      onSubmit={({ reason }) => runMutation(RevokeFix, { id: fix.id, reason })}
    >
      <TextField label="Reason (optional)" name="reason" />
    </FormDialog>
  );
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-2.5 md:px-5">
      <div className="wrap-anywhere grow basis-56">
        <Sentence text={fix.summary} />
        <p className="text-muted text-xs">
          For <Code>{fix.nodeId}</Code> in {fix.workflow} ·{' '}
          <Link href={href('/inbox/', { escalation: fix.id })} className="link">
            decided by {fix.rememberedBy}
          </Link>{' '}
          <Ago at={fix.rememberedAt} />
        </p>
      </div>
      {fix.revokedAt ? (
        <Badge label={`Revoked by ${fix.revokedBy}`} />
      ) : (
        <ForOperators>
          <DialogButton dialog={revoke}>Revoke</DialogButton>
        </ForOperators>
      )}
    </li>
  );
}
