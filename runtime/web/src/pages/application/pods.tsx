import type { Allocation, Ask, List, Pod } from '../../api/types';
import { Age } from '../../components/age';
import { NodeLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { PodName } from '../../components/tags';
import { formatNumber } from '../../format';
import { reasonLabel } from '../../reasons';
import { formatResources } from '../../resources';

export const podsPerPage = 20;

const name: Column<Pod> = {
  title: 'Name',
  kind: 'prose',
  cell: (pod) => <PodName podKey={pod.key} tags={pod.tags} />,
};
const size: Column<Pod> = { title: 'Resources', width: '27%', cell: (pod) => formatResources(pod.resource) };
const priority: Column<Pod> = { title: 'Priority', width: '5.5rem', kind: 'number', cell: (pod) => pod.priority };

const stageOf = ({ stage, placeholder }: Allocation) => (stage === 'running' && placeholder ? 'placeholder' : stage);

const allocationColumns: Column<Allocation>[] = [
  name,
  { title: 'Stage', width: '8rem', cell: (allocation) => <Status status={stageOf(allocation)} /> },
  { title: 'Node', width: '20%', kind: 'prose', cell: ({ nodeID }) => <NodeLink id={nodeID} /> },
  size,
  priority,
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ allocationTime }) => <Age since={allocationTime} /> },
];

const deviceColumn: Column<Allocation> = {
  title: 'Devices',
  width: '12%',
  cell: ({ devices = [] }) => devices.map((device) => device.name).join(', ') || '–',
};

function AskReason({ reason, reservedNode }: Ask) {
  return (
    <>
      {reason && <div title={reason.message}>{reasonLabel(reason.code)}</div>}
      {reservedNode !== undefined && (
        <>
          reserves <NodeLink id={reservedNode} />
        </>
      )}
    </>
  );
}

const askColumns: Column<Ask>[] = [
  name,
  { title: 'Kind', width: '8rem', cell: (ask) => <Status status={ask.placeholder ? 'placeholder' : 'real'} /> },
  { title: 'Why', width: '20%', kind: 'prose', cell: (ask) => <AskReason {...ask} /> },
  size,
  priority,
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ requestTime }) => <Age since={requestTime} /> },
];

function PodTable<Row extends Pod>(props: {
  title: string;
  list: List<Row>;
  columns: Column<Row>[];
  parameter: string;
}) {
  const { title, list, columns, parameter } = props;
  return (
    <Panel title={title} aside={formatNumber(list.total)}>
      <Table columns={columns} rows={list.items} rowKey={({ key }) => key} empty="It has none." minWidth="58rem" />
      <Pager total={list.total} size={podsPerPage} parameter={parameter} />
    </Panel>
  );
}

export const Allocations = ({ list }: { list: List<Allocation> }) => {
  const columns = list.items.some(({ devices }) => devices)
    ? allocationColumns.toSpliced(3, 0, deviceColumn)
    : allocationColumns;
  return <PodTable title="Allocations" list={list} columns={columns} parameter="allocationOffset" />;
};

export const Asks = ({ list }: { list: List<Ask> }) => (
  <PodTable title="Waiting asks" list={list} columns={askColumns} parameter="askOffset" />
);
