import { useJson } from '../../api/poll';
import type { WaitingTotal } from '../../api/types';
import { urls } from '../../api/urls';
import { Bar } from '../../components/bar';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatNumber } from '../../format';
import { reasonLabel } from '../../reasons';
import { usePlace } from '../../state/place';

function WaitingTable({ totals }: { totals: WaitingTotal[] }) {
  const place = usePlace();
  const most = Math.max(...totals.map(({ asks }) => asks));
  const columns: Column<WaitingTotal>[] = [
    {
      title: 'Reason',
      width: '13rem',
      cell: ({ code }) => <a href={place.link('applications', { reason: code })}>{reasonLabel(code)}</a>,
    },
    { title: 'Applications', width: '7rem', kind: 'number', cell: (total) => formatNumber(total.applications) },
    { title: 'Asks', width: '6rem', kind: 'number', cell: (total) => formatNumber(total.asks) },
    { title: '', cell: (total) => <Bar whole={most} parts={[['warn', total.asks]]} /> },
  ];
  const rows = totals.toSorted((a, b) => b.asks - a.asks);
  return <Table columns={columns} rows={rows} rowKey={({ code }) => code} empty="Nothing waits." />;
}

export function Waiting({ partition }: { partition: string }) {
  const place = usePlace();
  const totals = useJson<WaitingTotal[]>(urls.waiting(partition));
  const all = <a href={place.link('applications', { show: 'asking' })}>All that wait</a>;
  return (
    <Panel title="Why work waits" aside={all}>
      <Loaded from={totals}>{(data) => <WaitingTable totals={data} />}</Loaded>
    </Panel>
  );
}
