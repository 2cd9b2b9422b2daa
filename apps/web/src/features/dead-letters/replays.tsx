import { ChevronRight, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { runMutation } from '../../api/client.ts';
import { graphql, type ResultOf } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { formatNumber, plural } from '../../lib/format.ts';
import { useUrl } from '../../lib/url.ts';
import { ActionButton } from '../../ui/action-button.tsx';
import { Badge } from '../../ui/badge.tsx';
import { Meter } from '../../ui/meter.tsx';
import { ListBody } from '../../ui/page.tsx';
import { Pager, PagerFragment, usePaging } from '../../ui/pager.tsx';
import { Sentence } from '../../ui/sentence.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Ago } from '../../ui/time.tsx';
import { REPLAY_LOOKS } from '../../words/looks.ts';
import { ForOperators } from '../shell/viewer.tsx';
import { Outcomes, WAITS_FOR_A_PERSON } from './outcomes.tsx';

const ReplaysQuery = graphql(
  `query Replays($first: Int, $after: String, $last: Int, $before: String) {
    replays(first: $first, after: $after, last: $last, before: $before) {
      totalCount pageInfo { ...Pager }
      nodes { id status total succeeded failed skipped waiting perSecond startedBy startedAt stopReason }
    }
  }`,
  [PagerFragment],
);

const CancelReplay = graphql(`mutation CancelReplay($id: ID!) { cancelReplay(id: $id) { id } }`);

export function Replays(): ReactNode {
  return (
    <Loaded query={useLive(ReplaysQuery, usePaging(), ['replayChanged'])}>
      {({ replays }) =>
        replays.totalCount === 0 ? (
          <Empty icon={RotateCcw} title="No replays yet">
            Replay a dead letter or a whole group, and follow its progress here.
          </Empty>
        ) : (
          <>
            <ListBody>
              <ul aria-label="Replays" className="divide-y border-b">
                {replays.nodes.map((replay) => (
                  <ReplayRow key={replay.id} replay={replay} />
                ))}
              </ul>
            </ListBody>
            <Pager list={replays} noun="replay" />
          </>
        )
      }
    </Loaded>
  );
}

function ReplayRow({ replay }: { replay: ResultOf<typeof ReplaysQuery>['replays']['nodes'][number] }): ReactNode {
  const url = useUrl();
  const { id, status, total, succeeded, failed, skipped, waiting, startedBy, stopReason } = replay;
  const open = url.get('replay') === id;
  const left = total - succeeded - failed - skipped - waiting;
  const figures = [
    `${formatNumber(succeeded)} recovered`,
    `${formatNumber(failed)} failed again`,
    waiting > 0 && `${formatNumber(waiting)} waiting for a person`,
    skipped > 0 && `${formatNumber(skipped)} skipped`,
    left > 0 && `${formatNumber(left)} to go`,
  ];
  const stalled = status === 'RUNNING' && waiting > 0 && left === 0;
  return (
    <li>
      <div className="relative flex flex-wrap items-center gap-x-6 gap-y-2 px-4 py-3 hover:bg-sunken md:px-5">
        <div className="flex min-w-0 grow basis-64 gap-2">
          <ChevronRight className={`mt-0.75 text-muted ${open ? 'rotate-90' : ''}`} />
          <div className="min-w-0">
            <p className="flex items-center gap-2">
              <button
                type="button"
                aria-expanded={open}
                onClick={() => url.go({ replay: open ? null : id })}
                className="stretched font-medium"
              >
                Replay of {plural(total, 'letter')}
              </button>
              <Badge {...(stalled ? WAITS_FOR_A_PERSON : REPLAY_LOOKS[status])} />
            </p>
            <p className="text-muted text-xs">
              Started <Ago at={replay.startedAt} />
              {startedBy && ` by ${startedBy}`}, at {replay.perSecond} a second
            </p>
            {stopReason && (
              <p className="wrap-anywhere mt-1">
                <Sentence text={stopReason} />
              </p>
            )}
          </div>
        </div>
        {status === 'RUNNING' && !stalled && (
          <ForOperators>
            <ActionButton action={() => runMutation(CancelReplay, { id })} className="relative">
              Cancel
            </ActionButton>
          </ForOperators>
        )}
        <div className="flex w-full flex-col gap-1.5 text-muted text-xs tabular-nums md:w-72">
          {figures.filter(Boolean).join(', ')}
          <Meter
            total={total}
            parts={[
              { tone: 'good', value: succeeded },
              { tone: 'bad', value: failed },
              { tone: 'warn', value: waiting },
              { tone: 'neutral', value: skipped },
            ]}
          />
        </div>
      </div>
      {open && (
        <div className="border-t bg-sunken md:pl-5.5">
          <Outcomes id={id} />
        </div>
      )}
    </li>
  );
}
