import type { Queue } from '../../api/types';
import { Bar } from '../../components/bar';
import { amountOf, formatResource, limitOf } from '../../resources';
import { borrowedBy } from './borrowing';

/** A full bar is the queue's maximum, and the mark its guarantee. */
export function QueueBar({ queue, resource }: { queue: Queue; resource: string }) {
  const used = amountOf(queue.used, resource);
  const borrowed = amountOf(borrowedBy(queue), resource);
  const max = amountOf(queue.effectiveMax, resource);
  return (
    <Bar
      whole={Math.max(max, used)}
      parts={[
        ['used', used - borrowed],
        ['borrowed', borrowed],
        ['pending', amountOf(queue.pending, resource)],
      ]}
      mark={limitOf(queue.guaranteed, resource)}
      label={`${formatResource(resource, used)} of at most ${formatResource(resource, max)}`}
    />
  );
}
