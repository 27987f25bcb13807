import type { List, Vacancy } from '../../api/types';
import { NodeLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatDuration, formatNumber } from '../../format';
import { formatResources } from '../../resources';
import { useNow } from '../../state/moment';
import { podsPerPage } from './pods';

function TimeLeft({ deadline }: { deadline: number }) {
  return <>{formatDuration(deadline - useNow())}</>;
}

const columns: Column<Vacancy>[] = [
  {
    title: 'Node',
    kind: 'prose',
    cell: ({ nodeID }) => (nodeID === undefined ? 'None: only quota' : <NodeLink id={nodeID} />),
  },
  { title: 'Task group', cell: ({ taskGroup }) => taskGroup || '–' },
  { title: 'Resources', cell: ({ resource }) => formatResources(resource) },
  { title: 'Ends in', width: '6rem', kind: 'number', cell: ({ deadline }) => <TimeLeft deadline={deadline} /> },
];

export function Vacancies({ list: { total, items } }: { list: List<Vacancy> }) {
  return (
    <Panel title="Held for lost members" aside={formatNumber(total)}>
      <Table columns={columns} rows={items} rowKey={(row) => String(items.indexOf(row))} empty="" minWidth="40rem" />
      <Pager total={total} size={podsPerPage} parameter="vacancyOffset" />
    </Panel>
  );
}
