import { useMemo } from 'preact/hooks';
import type { EvictedPod, Forecast, Outcome, Pod, StartedPod, WaitingPod } from '../../api/what_if_types';
import { PagedTable } from '../../components/paged_table';
import { Panel } from '../../components/panel';
import type { Column } from '../../components/table';
import { Tile } from '../../components/tile';
import { formatCount, formatNumber, formatTime } from '../../format';
import { evictedColumns, failedColumns, startedColumns, waitingColumns } from './columns';
import { formatSeconds, type Group, grouped } from './groups';

const titles: Record<Outcome, string> = {
  started: 'Would start',
  evicted: 'Would be evicted',
  waiting: 'Would still wait',
  failed: 'Would fail',
};

export const outcomes = Object.keys(titles) as Outcome[];

const byDelay = ({ afterSeconds }: StartedPod) => [afterSeconds > 0];
const byReason = ({ why }: WaitingPod) => [why];
const byEviction = ({ why, for: preemptor, replacement }: EvictedPod) => [
  why,
  preemptor?.application,
  replacement && ('why' in replacement ? replacement.why : true),
];

interface ListProps<Member> {
  outcome: Outcome;
  total: number;
  pods: Member[];
  groupBy: (pod: Member) => unknown[];
  columns: Column<Group<Member>>[];
}

function PodList<Member extends Pod>({ outcome, total, pods, groupBy, columns }: ListProps<Member>) {
  const groups = useMemo(() => grouped(pods, groupBy), [pods, groupBy]);
  if (total === 0) return null;
  const count = formatCount(total, 'pod');
  return (
    <Panel
      title={titles[outcome]}
      aside={pods.length < total ? `${formatNumber(pods.length)} of ${count} are listed` : count}
    >
      <PagedTable
        columns={columns}
        rows={groups}
        rowKey={({ key }) => key}
        empty="None is listed."
        parameter={outcome}
        minWidth={outcome === 'evicted' ? '72rem' : '50rem'}
      />
    </Panel>
  );
}

export function Answer({ forecast, isOutdated }: { forecast: Forecast; isOutdated: boolean }) {
  const { totals, started, evicted, waiting, failed } = forecast;
  return (
    <>
      <div class="coverage">
        {isOutdated && <p class="warning">The form has changed since this answer.</p>}
        <p>
          <b>Nothing was changed.</b> This looks {formatSeconds(forecast.withinSeconds)} ahead from{' '}
          {formatTime(forecast.time)}, and assumes that no running pod ends by itself.
        </p>
        {forecast.notes.map((note, index) => (
          <p key={index} class="warning">
            {note}
          </p>
        ))}
      </div>
      <div class="tiles counts">
        {outcomes.map((outcome) => (
          <Tile
            key={outcome}
            label={titles[outcome]}
            value={formatNumber(totals[outcome])}
            note={totals[outcome] === 1 ? 'pod' : 'pods'}
          />
        ))}
      </div>
      <PodList outcome="evicted" total={totals.evicted} pods={evicted} groupBy={byEviction} columns={evictedColumns} />
      <PodList outcome="failed" total={totals.failed} pods={failed} groupBy={byReason} columns={failedColumns} />
      <PodList outcome="started" total={totals.started} pods={started} groupBy={byDelay} columns={startedColumns} />
      <PodList outcome="waiting" total={totals.waiting} pods={waiting} groupBy={byReason} columns={waitingColumns} />
    </>
  );
}
