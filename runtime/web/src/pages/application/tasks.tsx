import type { Allocation, Ask, List, Task } from '../../api/types';
import { Age } from '../../components/age';
import { NodeLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { TaskName } from '../../components/tags';
import { formatNumber } from '../../format';
import { reasonLabel } from '../../reasons';
import { formatResources } from '../../resources';

export const tasksPerPage = 20;

const name: Column<Task> = {
  title: 'Name',
  kind: 'prose',
  cell: (task) => <TaskName taskKey={task.key} tags={task.tags} />,
};
const size: Column<Task> = { title: 'Resources', width: '27%', cell: (task) => formatResources(task.resource) };
const priority: Column<Task> = { title: 'Priority', width: '5.5rem', kind: 'number', cell: (task) => task.priority };

const stageOf = ({ stage, placeholder }: Allocation) => (stage === 'running' && placeholder ? 'placeholder' : stage);

const allocationColumns: Column<Allocation>[] = [
  name,
  { title: 'Stage', width: '8rem', cell: (allocation) => <Status status={stageOf(allocation)} /> },
  { title: 'Node', width: '20%', cell: ({ nodeID }) => <NodeLink id={nodeID} /> },
  size,
  priority,
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ allocationTime }) => <Age since={allocationTime} /> },
];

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
  { title: 'Why', width: '20%', cell: (ask) => <AskReason {...ask} /> },
  size,
  priority,
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ requestTime }) => <Age since={requestTime} /> },
];

function Tasks<Row extends Task>(props: { title: string; list: List<Row>; columns: Column<Row>[]; parameter: string }) {
  const { title, list, columns, parameter } = props;
  return (
    <Panel title={title} aside={formatNumber(list.total)}>
      <Table columns={columns} rows={list.items} rowKey={({ key }) => key} empty="It has none." minWidth="58rem" />
      <Pager total={list.total} size={tasksPerPage} parameter={parameter} />
    </Panel>
  );
}

export const Allocations = ({ list }: { list: List<Allocation> }) => (
  <Tasks title="Allocations" list={list} columns={allocationColumns} parameter="allocationOffset" />
);

export const Asks = ({ list }: { list: List<Ask> }) => (
  <Tasks title="Waiting asks" list={list} columns={askColumns} parameter="askOffset" />
);
