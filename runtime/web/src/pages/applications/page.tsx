import { useJson } from '../../api/poll';
import type { Application, List, Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { Age } from '../../components/age';
import { Heading } from '../../components/heading';
import { ApplicationLink, QueueLink, UserLink } from '../../components/links';
import { Loaded } from '../../components/loaded';
import { Pager } from '../../components/pager';
import { ApplicationStatus } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { formatCount, formatNumber } from '../../format';
import { reasonLabel } from '../../reasons';
import { formatResources } from '../../resources';
import { usePlace } from '../../state/place';
import { filterQuery, Filters } from './filters';

const pageSize = 50;

const count = (value: number) => (value > 0 ? formatNumber(value) : '–');

const columns: Column<Application>[] = [
  { title: 'Application', sort: 'id', cell: (row) => <ApplicationLink id={row.applicationID} /> },
  { title: 'Status', width: '10rem', sort: 'status', cell: (row) => <ApplicationStatus application={row} /> },
  { title: 'Queue', width: '15%', sort: 'queue', cell: (row) => <QueueLink path={row.queueName} /> },
  { title: 'User', width: '8%', sort: 'user', cell: (row) => <UserLink name={row.user} /> },
  { title: 'Uses', width: '16%', cell: (row) => formatResources(row.used) },
  { title: 'Allocations', width: '7rem', kind: 'number', sort: '-allocations', cell: (row) => count(row.allocations) },
  { title: 'Waiting', width: '6rem', kind: 'number', sort: '-waiting', cell: (row) => count(row.waitingAsks) },
  {
    title: 'Why',
    width: '12rem',
    cell: ({ reason }) => reason && <span title={reason.message}>{reasonLabel(reason.code)}</span>,
  },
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
  return (
    <>
      <Heading title="Applications">
        <span class="muted">{answer.data && formatCount(answer.data.total, 'result')}</span>
        <Filters partition={partition.name} />
      </Heading>
      <div class="panel">
        <Loaded from={answer}>
          {({ total, items }) => (
            <>
              <Table
                columns={columns}
                rows={items}
                rowKey={(row) => `${row.submissionTime} ${row.applicationID}`}
                order={sort}
                empty="No application matches."
                minWidth="78rem"
              />
              <Pager total={total} size={pageSize} />
            </>
          )}
        </Loaded>
      </div>
    </>
  );
}
