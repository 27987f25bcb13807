import type { FoundPod } from '../api/history_types';
import { useStored } from '../api/poll';
import { urls } from '../api/urls';
import { formatNumber, formatTime } from '../format';
import { ApplicationLink, Name, NodeLink } from './links';
import { Loaded } from './loaded';
import { Panel } from './panel';
import { PodFate } from './status';
import { type Column, Table } from './table';

const limit = 20;

const columns: Column<FoundPod>[] = [
  { title: 'Pod', kind: 'prose', cell: ({ pod }) => <Name text={pod} /> },
  { title: 'Application', kind: 'prose', cell: (pod) => <ApplicationLink id={pod.applicationID} run={pod.run} /> },
  { title: 'Status', width: '9rem', cell: (pod) => <PodFate pod={pod} /> },
  { title: 'Node', kind: 'prose', cell: ({ nodeID = '' }) => <NodeLink id={nodeID} /> },
  { title: 'Asked', width: '13rem', kind: 'number', cell: ({ requestTime }) => formatTime(requestTime) },
];

/** The pods whose names match, if there are any. */
export function PodSearch({ partition, search }: { partition: string; search: string }) {
  const answer = useStored<{ items: FoundPod[] }>(urls.pods(partition, { search, limit }));
  const count = answer.data?.items.length ?? 0;
  if (count === 0 && !answer.error) return null;
  return (
    <Panel
      title="Pods with that name"
      aside={count > 0 && (count < limit ? formatNumber(count) : `The first ${limit}`)}
    >
      <Loaded from={answer}>
        {({ items }) => (
          <Table
            columns={columns}
            rows={items}
            rowKey={({ run, key, requestTime }) => `${run} ${requestTime} ${key}`}
            empty="None was found."
            minWidth="66rem"
          />
        )}
      </Loaded>
    </Panel>
  );
}
