import { useJson } from '../../api/poll';
import type { Partition, Queue, Room } from '../../api/types';
import { urls } from '../../api/urls';
import { Events } from '../../components/events';
import { Heading } from '../../components/heading';
import { Segments } from '../../components/segments';
import type { Option } from '../../components/select';
import { Tile, UseTiles } from '../../components/tile';
import { formatCount, formatNumber } from '../../format';
import { usePlace } from '../../state/place';
import { Charts } from './charts';
import { HealthPanel } from './health';
import { Waiting } from './waiting';

const periods: Option[] = [
  ['5', '5 min'],
  ['15', '15 min'],
  ['60', '1 hour'],
];

function Totals({ partition }: { partition: Partition }) {
  const root = useJson<Queue[]>(urls.queues(partition.name)).data?.[0];
  const room = useJson<Room>(urls.room(partition.name)).data;
  const allocations = formatCount(partition.totalContainers ?? 0, 'allocation');
  return (
    <div class="tiles">
      <UseTiles {...room} />
      <Tile
        label="Live applications"
        value={root ? formatNumber(root.applications) : '–'}
        note={root && `${formatNumber(root.waitingApplications)} with waiting asks`}
      />
      <Tile label="Nodes" value={formatNumber(partition.totalNodes ?? 0)} note={allocations} />
    </div>
  );
}

export function OverviewPage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const period = periods.find(([minutes]) => minutes === place.get('minutes'))?.[0] ?? '15';
  return (
    <>
      <Heading title="Overview">
        <span class="muted">
          Partition {partition.name} of {partition.clusterId}
        </span>
        <div class="controls">
          <Segments label="Period" value={period} options={periods} onChange={(minutes) => place.update({ minutes })} />
        </div>
      </Heading>
      <Totals partition={partition} />
      {/* A partition that starts again has a new history. */}
      <Charts key={partition.lastStateTransitionTime} partition={partition} seconds={Number(period) * 60} />
      <div class="columns wide-narrow">
        <Waiting partition={partition.name} />
        <HealthPanel partition={partition.name} />
      </div>
      <Events query={{ partition: partition.name, type: 'app,request' }} count={12} />
    </>
  );
}
