import type { Queue } from '../../api/types';
import { Amounts } from '../../components/amounts';
import { QueueLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { amountOf, formatResources, resourceNames } from '../../resources';
import { usePlace } from '../../state/place';
import { borrowedBy } from './borrowing';

const pageSize = 20;

const columns: Column<Queue>[] = [
  { title: 'Queue', kind: 'prose', cell: ({ queueName }) => <QueueLink path={queueName} /> },
  {
    title: 'Borrows',
    kind: 'prose',
    cell: ({ borrowed }) => (
      <span class="borrowing">
        <Amounts of={borrowed} />
      </span>
    ),
  },
  { title: 'Guaranteed', cell: ({ guaranteed }) => formatResources(guaranteed) },
  { title: 'Uses', cell: ({ used }) => formatResources(used) },
];

/** The queues above their guarantee in any resource; those that borrow the most of `resource` come first. */
export function Borrowers({ queues, resource }: { queues: Queue[]; resource: string }) {
  const offset = usePlace().offset('borrowerOffset');
  const borrowers = queues
    .map((queue) => ({ ...queue, borrowed: borrowedBy(queue) }))
    .filter(({ borrowed }) => resourceNames([borrowed]).length > 0)
    .sort((a, b) => amountOf(b.borrowed, resource) - amountOf(a.borrowed, resource));
  return (
    <Panel title="Who borrows" aside="Use above the guarantee, or without one">
      <Table
        columns={columns}
        rows={borrowers.slice(offset, offset + pageSize)}
        rowKey={({ queueName }) => queueName}
        empty="No queue borrows."
        minWidth="44rem"
      />
      <Pager total={borrowers.length} size={pageSize} parameter="borrowerOffset" />
    </Panel>
  );
}
