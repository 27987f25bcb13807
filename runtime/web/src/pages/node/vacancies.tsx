import type { NodeVacancy } from '../../api/types';
import { Age } from '../../components/age';
import { ApplicationLink } from '../../components/links';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatNumber } from '../../format';
import { formatResources } from '../../resources';

const columns: Column<NodeVacancy>[] = [
  { title: 'Application', kind: 'prose', cell: ({ applicationId }) => <ApplicationLink id={applicationId} /> },
  { title: 'Resources', cell: ({ resource }) => formatResources(resource) },
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ since }) => <Age since={since} /> },
];

export function NodeVacancies({ rows }: { rows: NodeVacancy[] }) {
  return (
    <Panel title="Held for lost members" aside={formatNumber(rows.length)}>
      <Table columns={columns} rows={rows} rowKey={(row) => String(rows.indexOf(row))} empty="" minWidth="40rem" />
    </Panel>
  );
}
