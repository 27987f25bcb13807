import type { NodeSummary } from '../../api/types';
import { Bar } from '../../components/bar';
import { NodeLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { NodeState } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { amountOf, formatAmount, resourceLabel, shareOf } from '../../resources';
import { usePlace } from '../../state/place';

const pageSize = 25;
const byUse = 'use:';

/** `sort` is `id` or `use:RESOURCE`, with `-` for the reverse. The server gives the nodes in order of ID. */
export function sortedNodes(nodes: NodeSummary[], sort: string): NodeSummary[] {
  const key = sort.replace(/^-/, '');
  const resource = key.slice(byUse.length);
  const share = (node: NodeSummary) => shareOf(node.used, node.capacity, resource) ?? -1;
  const ascending = key.startsWith(byUse) ? nodes.toSorted((a, b) => share(a) - share(b)) : nodes;
  return key === sort ? ascending : ascending.toReversed();
}

function Use({ node, resource }: { node: NodeSummary; resource: string }) {
  const [used, capacity] = [amountOf(node.used, resource), amountOf(node.capacity, resource)];
  if (capacity === 0 && used === 0) return <span class="muted">–</span>;
  return (
    <span class="use">
      <Bar whole={capacity} parts={[[used > capacity ? 'bad' : 'used', used]]} />
      <span>
        {formatAmount(resource, used)} <span class="muted">of {formatAmount(resource, capacity)}</span>
      </span>
    </span>
  );
}

export function NodeTable({ nodes, resources, sort }: { nodes: NodeSummary[]; resources: string[]; sort: string }) {
  const offset = usePlace().offset();
  const columns: Column<NodeSummary>[] = [
    { title: 'Node', width: '24rem', kind: 'prose', sort: 'id', cell: ({ nodeID }) => <NodeLink id={nodeID} /> },
    { title: 'Status', width: '16rem', cell: (node) => <NodeState node={node} /> },
    ...resources.map((resource) => ({
      title: resourceLabel(resource),
      sort: `-${byUse}${resource}`,
      cell: (node: NodeSummary) => <Use node={node} resource={resource} />,
    })),
  ];
  return (
    <div class="panel">
      <Table
        columns={columns}
        rows={nodes.slice(offset, offset + pageSize)}
        rowKey={({ nodeID }) => nodeID}
        order={sort}
        empty="No node matches."
        minWidth={`${40 + 14 * resources.length}rem`}
      />
      <Pager total={nodes.length} size={pageSize} />
    </div>
  );
}
