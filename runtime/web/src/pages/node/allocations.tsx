import type { NodeAllocation, NodeDetail } from '../../api/types';
import { Age } from '../../components/age';
import { ApplicationLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { PodName } from '../../components/tags';
import { formatNumber } from '../../format';
import { formatResources } from '../../resources';
import { usePlace } from '../../state/place';

const pageSize = 25;

function stageOf({ applicationId, preempted, placeholder }: NodeAllocation): string {
  if (applicationId === undefined) return 'foreign';
  if (preempted) return 'preempted';
  return placeholder ? 'placeholder' : 'running';
}

const columns: Column<NodeAllocation>[] = [
  { title: 'Name', kind: 'prose', cell: (pod) => <PodName podKey={pod.allocationKey} tags={pod.allocationTags} /> },
  { title: 'Stage', width: '8rem', cell: (pod) => <Status status={stageOf(pod)} /> },
  {
    title: 'Application',
    width: '20%',
    kind: 'prose',
    cell: (pod) => <ApplicationLink id={pod.applicationId ?? ''} />,
  },
  { title: 'Resources', width: '27%', cell: (pod) => formatResources(pod.resource) },
  { title: 'Priority', width: '5.5rem', kind: 'number', cell: (pod) => pod.priority },
  { title: 'Age', width: '6rem', kind: 'number', cell: ({ allocationTime: time }) => time && <Age since={time} /> },
];

export function NodeAllocations({ node }: { node: NodeDetail }) {
  const offset = usePlace().offset();
  const all = [...(node.allocations ?? []), ...(node.foreignAllocations ?? [])];
  return (
    <Panel title="Allocations" aside={formatNumber(all.length)}>
      <Table
        columns={columns}
        rows={all.slice(offset, offset + pageSize)}
        rowKey={(pod) => JSON.stringify([pod.applicationId, pod.allocationKey])}
        empty="It has none."
        minWidth="58rem"
      />
      <Pager total={all.length} size={pageSize} />
    </Panel>
  );
}
