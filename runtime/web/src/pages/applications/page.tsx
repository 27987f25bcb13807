import type { Run } from '../../api/history_types';
import { useJson } from '../../api/poll';
import type { Application, List, Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { Age } from '../../components/age';
import { Amounts } from '../../components/amounts';
import { Heading } from '../../components/heading';
import { ApplicationLink, QueueLink, UserLink } from '../../components/links';
import { Loaded } from '../../components/loaded';
import { Pager } from '../../components/pager';
import { PodSearch } from '../../components/pod_search';
import { ApplicationStatus, Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { formatCount, formatNumber } from '../../format';
import { reasonLabel } from '../../reasons';
import { usePlace } from '../../state/place';
import { filterQuery, Filters } from './filters';
import { useRuns } from './outcomes';

const pageSize = 50;

const count = (value: number) => (value > 0 ? formatNumber(value) : '–');

type Row = Application & { run?: Run };

function Why({ reason, run }: Row) {
  if (reason) return <span title={reason.message}>{reasonLabel(reason.code)}</span>;
  return <>{run && run.evicted > 0 && `${formatCount(run.evicted, 'pod')} preempted`}</>;
}

const columns: Column<Row>[] = [
  {
    title: 'Application',
    kind: 'prose',
    sort: 'id',
    cell: (row) => <ApplicationLink id={row.applicationID} at={row.finishedTime} />,
  },
  {
    title: 'Status',
    width: '11.5rem',
    sort: 'status',
    cell: (row) => (row.run ? <Status status={row.run.outcome} /> : <ApplicationStatus application={row} />),
  },
  { title: 'Queue', width: '14%', kind: 'prose', sort: 'queue', cell: (row) => <QueueLink path={row.queueName} /> },
  { title: 'User', width: '10%', kind: 'prose', sort: 'user', cell: (row) => <UserLink name={row.user} /> },
  { title: 'Uses', width: '11%', kind: 'prose', cell: (row) => <Amounts of={row.used} /> },
  { title: 'Allocations', width: '7rem', kind: 'number', sort: '-allocations', cell: (row) => count(row.allocations) },
  { title: 'Waiting', width: '5.5rem', kind: 'number', sort: '-waiting', cell: (row) => count(row.waitingAsks) },
  { title: 'Why', width: '9.5rem', kind: 'prose', cell: (row) => <Why {...row} /> },
  {
    title: 'Submitted',
    width: '8rem',
    kind: 'number',
    sort: '-submitted',
    cell: (row) => (
      <>
        <Age since={row.submissionTime} /> ago
      </>
    ),
  },
];

export function ApplicationsPage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const sort = place.get('sort') || '-submitted';
  const query = { ...filterQuery(place), sort, offset: place.offset(), limit: pageSize };
  const answer = useJson<List<Application>>(urls.applications(partition.name, query));
  const rows = useRuns(partition.name, answer.data?.items ?? [], query);
  const search = place.get('search').trim();
  return (
    <>
      <Heading title="Applications">
        <span class="muted">{answer.data && formatCount(answer.data.total, 'result')}</span>
        <Filters partition={partition.name} />
      </Heading>
      <div class="panel">
        <Loaded from={answer}>
          {({ total }) => (
            <>
              <Table
                columns={columns}
                rows={rows}
                rowKey={(row) => `${row.submissionTime} ${row.applicationID}`}
                order={sort}
                empty="No application matches."
                minWidth="86rem"
              />
              <Pager total={total} size={pageSize} />
            </>
          )}
        </Loaded>
      </div>
      {search && <PodSearch partition={partition.name} search={search} />}
    </>
  );
}
