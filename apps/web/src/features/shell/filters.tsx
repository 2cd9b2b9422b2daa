import { CalendarRange } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { graphql } from '../../api/graphql.ts';
import { useLive } from '../../api/live.ts';
import { keysOf } from '../../lib/collections.ts';
import { formatTime, HOUR_MS } from '../../lib/format.ts';
import { zone } from '../../lib/preferences.ts';
import { useStore } from '../../lib/store.ts';
import { useUrl } from '../../lib/url.ts';
import { DialogButton } from '../../ui/dialog-button.tsx';
import { Filter } from '../../ui/filter.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { type TimeSpan, TimeSpanDialog } from './time-span-dialog.tsx';

const NamesQuery = graphql(`query WorkflowNames { workflowNames }`);

export function WorkflowFilter(): ReactNode {
  const names = useLive(NamesQuery, {}).data?.workflowNames ?? [];
  // A link may name a workflow that has neither a file nor runs any more.
  const chosen = useUrl().get('workflow');
  return <Filter name="workflow" label="Workflow" values={[...new Set(chosen ? [...names, chosen] : names)]} />;
}

const PERIODS = {
  HOUR: { label: 'Last hour', ms: HOUR_MS },
  DAY: { label: 'Last 24 hours', ms: 24 * HOUR_MS },
  WEEK: { label: 'Last 7 days', ms: 7 * 24 * HOUR_MS },
  MONTH: { label: 'Last 30 days', ms: 30 * 24 * HOUR_MS },
};

export type Period = keyof typeof PERIODS;

export const TIME_PARAMS = ['period', 'from', 'to'];

export function usePeriod(): Period | undefined {
  return useUrl().all('period', keysOf(PERIODS))[0];
}

function validTime(text?: string): string | undefined {
  return (text && new Date(text).toJSON()) || undefined;
}

/** A period counts back from when it was chosen. Links behind figures give exact bounds instead. */
export function useTimeRange(): TimeSpan {
  const url = useUrl();
  const period = usePeriod();
  const since = useMemo(() => period && new Date(Date.now() - PERIODS[period].ms).toISOString(), [period]);
  return since ? { from: since } : { from: validTime(url.get('from')), to: validTime(url.get('to')) };
}

export function TimeFilter(): ReactNode {
  const url = useUrl();
  const span = useTimeRange();
  const { from, to } = usePeriod() ? ({} as TimeSpan) : span;
  const inZone = useStore(zone);
  const show = (at: string): string => `${formatTime(at, 'day', inZone)}, ${formatTime(at, 'minute', inZone)}`;
  const chosen = from ? (to ? `${show(from)} to ${show(to)}` : `Since ${show(from)}`) : to && `Before ${show(to)}`;
  const dialog = (close: () => void): ReactNode => (
    <TimeSpanDialog span={span} onChoose={(next) => url.set({ period: null, ...next })} onClose={close} />
  );
  return (
    <>
      <Filter
        name="period"
        label="Time"
        values={keysOf(PERIODS)}
        labelOf={(value) => PERIODS[value].label}
        replaces={['from', 'to']}
      />
      <DialogButton
        icon={CalendarRange}
        aria-label={chosen ? undefined : 'Choose a span of time'}
        dialog={dialog}
        className={chosen ? '' : 'border-dashed text-muted shadow-none'}
      >
        {chosen}
      </DialogButton>
    </>
  );
}

export function PeriodSwitch({ period }: { period: Period }): ReactNode {
  const url = useUrl();
  const options = { HOUR: '1h', DAY: '24h', WEEK: '7d', MONTH: '30d' };
  return <Segmented label="Period" value={period} options={options} onChange={(next) => url.set({ period: next })} />;
}
