import type { Queue } from '../../api/types';
import { Bar, Legend } from '../../components/bar';
import { QueueLink, UserLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatDuration, formatPercent } from '../../format';
import { usePlace } from '../../state/place';

const pageSize = 20;

interface Standing {
  queue: string;
  user?: string;
  pastUse: number;
  fairPart?: number;
  halfLife?: number;
}

function PastUse({ pastUse, fairPart }: Standing) {
  const fair = Math.min(pastUse, fairPart ?? pastUse);
  return (
    <Bar
      whole={1}
      parts={[
        ['used', fair],
        ['borrowed', pastUse - fair],
      ]}
      mark={fairPart}
    />
  );
}

const figure = (title: string, value: (row: Standing) => string): Column<Standing> => ({
  title,
  width: '6.5rem',
  kind: 'number',
  cell: value,
});
const queue: Column<Standing> = {
  title: 'Queue',
  width: '25%',
  kind: 'prose',
  cell: (row) => <QueueLink page="usage" path={row.queue} />,
};
const pastUse = figure('Past use', (row) => formatPercent(row.pastUse));

const queueColumns: Column<Standing>[] = [
  queue,
  pastUse,
  figure('Fair part', ({ fairPart = 0 }) => formatPercent(fairPart)),
  { title: 'Of what its parent has', cell: (row) => <PastUse {...row} /> },
  figure('Half-life', ({ halfLife = 0 }) => formatDuration(halfLife)),
];

const userColumns: Column<Standing>[] = [
  queue,
  { title: 'User', width: '20%', kind: 'prose', cell: ({ user = '' }) => <UserLink page="history" name={user} /> },
  pastUse,
  { title: 'Of the cluster', cell: (row) => <PastUse {...row} /> },
];

function Standings({ rows, columns, parameter }: { rows: Standing[]; columns: Column<Standing>[]; parameter: string }) {
  const offset = usePlace().offset(parameter);
  return (
    <>
      <Table
        columns={columns}
        rows={rows.slice(offset, offset + pageSize)}
        rowKey={(row) => `${row.queue} ${row.user ?? ''}`}
        empty=""
        minWidth="44rem"
      />
      <Pager total={rows.length} size={pageSize} parameter={parameter} />
    </>
  );
}

const legend: [string, string][] = [
  ['used', 'Past use'],
  ['borrowed', 'Above the fair part'],
  ['guarantee', 'Fair part'],
];

/** The queues and users that are ordered by their past use, if any are. */
export function FairShares({ queues }: { queues: Queue[] }) {
  const ofQueues = queues.flatMap(({ queueName, fairShare }): Standing[] =>
    fairShare?.pastUse === undefined ? [] : [{ ...fairShare, queue: queueName, pastUse: fairShare.pastUse }],
  );
  const ofUsers = queues.flatMap(({ queueName, fairShare }) =>
    (fairShare?.users ?? []).map((user) => ({ ...user, queue: queueName })),
  );
  return (
    <>
      {ofQueues.length > 0 && (
        <Panel title="Fair share of queues" aside={<Legend items={legend} />}>
          <Standings rows={ofQueues} columns={queueColumns} parameter="shareOffset" />
        </Panel>
      )}
      {ofUsers.length > 0 && (
        <Panel title="Fair share of users" aside="In each queue, less past use goes first">
          <Standings rows={ofUsers} columns={userColumns} parameter="userOffset" />
        </Panel>
      )}
    </>
  );
}
