import { useJson } from '../../api/poll';
import type { Partition, Queue } from '../../api/types';
import { urls } from '../../api/urls';
import { Legend } from '../../components/bar';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { chosenResource, ResourceChoice } from '../../components/resource_choice';
import { SearchBox } from '../../components/search_box';
import { resourceNames } from '../../resources';
import { usePlace } from '../../state/place';
import { Borrowers } from './borrowers';
import { FairShares } from './fair_share';
import { QueueTable } from './queue_table';

const legend: [string, string][] = [
  ['used', 'Used'],
  ['borrowed', 'Borrowed'],
  ['pending', 'Pending'],
  ['guarantee', 'Guarantee'],
];

export function QueuesPage({ partition }: { partition: Partition }) {
  const answer = useJson<Queue[]>(urls.queues(partition.name));
  const names = resourceNames(answer.data?.flatMap((queue) => [queue.max, queue.guaranteed, queue.pending]) ?? []);
  const resource = chosenResource(usePlace(), names);
  return (
    <>
      <Heading title="Queues">
        <div class="controls">
          <SearchBox label="Search queues" />
          <ResourceChoice names={names} />
        </div>
      </Heading>
      <Loaded from={answer}>
        {(queues) => (
          <>
            <Panel title="Queue tree" aside={<Legend items={legend} />}>
              <QueueTable queues={queues} resource={resource} />
            </Panel>
            <FairShares queues={queues} />
            <Borrowers queues={queues} resource={resource} />
          </>
        )}
      </Loaded>
    </>
  );
}
