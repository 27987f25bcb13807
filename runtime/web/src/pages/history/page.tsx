import type { Run, RunList } from '../../api/history_types';
import { useStored } from '../../api/poll';
import type { Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { Age } from '../../components/age';
import { CoverageNote } from '../../components/coverage';
import { Heading } from '../../components/heading';
import { ApplicationLink, QueueLink, UserLink } from '../../components/links';
import { Loaded } from '../../components/loaded';
import { Pager } from '../../components/pager';
import { PodSearch } from '../../components/pod_search';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { formatCount, formatDuration, formatNumber, formatTime } from '../../format';
import { usePlace } from '../../state/place';
import { filterQuery, Filters } from './filters';

const pageSize = 50;

const count = (value: number) => (value > 0 ? formatNumber(value) : '–');

const span = (start: number, end?: number) => (end === undefined ? <Age since={start} /> : formatDuration(end - start));

function ran({ startTime, stopTime, finishedTime }: Run) {
  return startTime === undefined ? '–' : span(startTime, finishedTime && (stopTime ?? finishedTime));
}

const columns: Column<Run>[] = [
  { title: 'Application', kind: 'prose', cell: (run) => <ApplicationLink id={run.applicationID} run={run.id} /> },
  { title: 'Outcome', width: '11.5rem', cell: (run) => <Status status={run.outcome} /> },
  { title: 'Queue', width: '15%', kind: 'prose', cell: (run) => <QueueLink page="history" path={run.queueName} /> },
  { title: 'User', width: '12%', kind: 'prose', cell: (run) => <UserLink page="history" name={run.user} /> },
  { title: 'Pods', width: '4.5rem', kind: 'number', cell: (run) => count(run.pods) },
  { title: 'Preempted', width: '6.5rem', kind: 'number', cell: (run) => count(run.evicted) },
  {
    title: 'Waited',
    width: '5.5rem',
    kind: 'number',
    cell: (run) => span(run.submissionTime, run.startTime ?? run.finishedTime),
  },
  { title: 'Ran', width: '5.5rem', kind: 'number', cell: ran },
  { title: 'Submitted', width: '13rem', kind: 'number', cell: (run) => formatTime(run.submissionTime) },
];

export function HistoryPage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const search = place.get('search').trim();
  const query = { ...filterQuery(place), offset: place.offset(), limit: pageSize };
  const answer = useStored<RunList>(urls.runs(partition.name, query));
  const { data } = answer;
  return (
    <>
      <Heading title="History">
        <span class="muted">{data && `${data.more ? 'Over ' : ''}${formatCount(data.total, 'run')}`}</span>
        <Filters partition={partition.name} />
      </Heading>
      <CoverageNote of={answer} />
      <div class="panel">
        <Loaded from={answer}>
          {({ total, more, items }) => (
            <>
              <Table columns={columns} rows={items} rowKey={({ id }) => id} empty="No run matches." minWidth="84rem" />
              <Pager total={total} more={more} size={pageSize} />
            </>
          )}
        </Loaded>
      </div>
      {search && <PodSearch partition={partition.name} search={search} />}
    </>
  );
}
