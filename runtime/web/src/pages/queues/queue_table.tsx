import { useState } from 'preact/hooks';
import type { Queue, Resources } from '../../api/types';
import { Pager } from '../../components/pager';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { formatCount, formatNumber } from '../../format';
import { formatAmount, formatResources, limitOf, resourceNames } from '../../resources';
import { type Place, usePlace } from '../../state/place';
import { borrowedBy } from './borrowing';
import { QueueBar } from './queue_bar';
import { visibleQueues } from './tree';

const pageSize = 200;
const none = <span class="muted">–</span>;

function QueueName({ queue, folded, onFold }: { queue: Queue; folded: boolean; onFold?: () => void }) {
  const place = usePlace();
  const path = queue.queueName;
  const parts = path.split('.');
  return (
    <span class="branch" style={{ '--depth': parts.length - 1 }}>
      {onFold && <button class="fold" aria-label={`Queues in ${path}`} aria-expanded={!folded} onClick={onFold} />}
      <span class="labels">
        <a class="name" href={place.link('applications', { queue: path, show: 'live' })} title={path}>
          {parts.at(-1)}
        </a>
        {queue.dynamic && <Status status="dynamic" />}
        {queue.draining && <Status status="draining" />}
        {queue.held && <Status status="held" />}
        {resourceNames([queue.overMax]).length > 0 && (
          <span class="pill bad" title={`By ${formatResources(queue.overMax)}`}>
            Over its maximum
          </span>
        )}
        {queue.heldByCount && (
          <span class="pill warn" title="More would run, but for maxapplications">
            Held at {formatCount(queue.maxApplications, 'application')}
          </span>
        )}
      </span>
    </span>
  );
}

function numberColumns(place: Place, resource: string): Column<Queue>[] {
  const column = (title: string, cell: Column<Queue>['cell']): Column<Queue> => ({
    title,
    cell,
    kind: 'number',
    width: '6.5rem',
  });
  const amount = (resources: Resources, style?: string) => {
    const value = limitOf(resources, resource);
    return value === undefined ? none : <span class={style}>{formatAmount(resource, value)}</span>;
  };
  const maximum = ({ max, effectiveMax }: Queue) =>
    amount(effectiveMax, limitOf(max, resource) === limitOf(effectiveMax, resource) ? undefined : 'inherited');
  const applications = (queue: Queue, show: string, count: number) =>
    count === 0 ? (
      none
    ) : (
      <a href={place.link('applications', { queue: queue.queueName, show })}>{formatNumber(count)}</a>
    );
  return [
    column('Used', (queue) => amount(queue.used)),
    column('Guaranteed', (queue) => amount(queue.guaranteed)),
    column('Maximum', maximum),
    column('Borrowed', (queue) => amount(borrowedBy(queue), 'borrowing')),
    column('Pending', (queue) => amount(queue.pending)),
    column('Applications', (queue) => applications(queue, 'live', queue.applications)),
    column('Waiting', (queue) => applications(queue, 'asking', queue.waitingApplications)),
  ];
}

export function QueueTable({ queues, resource }: { queues: Queue[]; resource: string }) {
  const place = usePlace();
  const [folded, setFolded] = useState(new Set<string>());
  const search = place.get('search');
  const toggle = (path: string) => {
    const next = new Set(folded);
    if (!next.delete(path)) next.add(path);
    setFolded(next);
  };
  const name = (queue: Queue) => (
    <QueueName
      queue={queue}
      folded={folded.has(queue.queueName)}
      onFold={queue.leaf || search ? undefined : () => toggle(queue.queueName)}
    />
  );
  const columns: Column<Queue>[] = [
    { title: 'Queue', width: '26%', kind: 'prose', cell: name },
    { title: 'Use of the maximum', cell: (queue) => <QueueBar queue={queue} resource={resource} /> },
    ...numberColumns(place, resource),
  ];
  const visible = visibleQueues(queues, search, folded);
  return (
    <>
      <Table
        columns={columns}
        rows={visible.slice(place.offset(), place.offset() + pageSize)}
        rowKey={({ queueName }) => queueName}
        empty="No queue matches."
        minWidth="78rem"
      />
      <Pager total={visible.length} size={pageSize} />
    </>
  );
}
