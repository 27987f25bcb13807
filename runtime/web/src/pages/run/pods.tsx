import type { RunDetail, RunPod } from '../../api/history_types';
import { Amounts } from '../../components/amounts';
import { ApplicationLink, Name, NodeLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { Segments } from '../../components/segments';
import type { Option } from '../../components/select';
import { PodFate } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { formatDuration, formatNumber } from '../../format';
import { usePlace } from '../../state/place';
import { podsPerPage } from '../application/pods';

function Fate({ pod }: { pod: RunPod }) {
  return (
    <>
      <PodFate pod={pod} />{' '}
      {pod.for ? (
        <>
          for <ApplicationLink id={pod.for.applicationID} at={pod.endTime} />
        </>
      ) : (
        pod.cause && `as ${pod.cause}`
      )}
    </>
  );
}

const span = (start?: number, end?: number) =>
  start === undefined || end === undefined ? '–' : formatDuration(end - start);

const columns: Column<RunPod>[] = [
  {
    title: 'Name',
    kind: 'prose',
    cell: ({ pod, placeholder }) => (
      <>
        <Name text={pod} /> {placeholder && <span class="muted">placeholder</span>}
      </>
    ),
  },
  { title: 'Status', width: '28%', kind: 'prose', cell: (pod) => <Fate pod={pod} /> },
  { title: 'Node', width: '14%', kind: 'prose', cell: ({ nodeID = '' }) => <NodeLink id={nodeID} /> },
  { title: 'Resources', width: '16%', kind: 'prose', cell: (pod) => <Amounts of={pod.resource} /> },
  {
    title: 'Waited',
    width: '5.5rem',
    kind: 'number',
    cell: (pod) => span(pod.requestTime, pod.allocationTime ?? pod.endTime),
  },
  { title: 'Held', width: '6rem', kind: 'number', cell: (pod) => span(pod.allocationTime, pod.endTime) },
];

const choices: Option[] = [
  ['', 'All'],
  ['true', 'Preempted'],
];

export function RunPods({ run: { podList, evicted } }: { run: RunDetail }) {
  const place = usePlace();
  const choose = (value: string) => place.update({ evicted: value, podOffset: undefined });
  const choice = <Segments label="Pods" value={place.get('evicted')} options={choices} onChange={choose} />;
  return (
    <Panel title="Pods" aside={evicted > 0 ? choice : formatNumber(podList.total)}>
      <Table
        columns={columns}
        rows={podList.items}
        rowKey={({ key, requestTime }) => `${requestTime} ${key}`}
        empty="It had none."
        minWidth="58rem"
      />
      <Pager total={podList.total} size={podsPerPage} parameter="podOffset" />
    </Panel>
  );
}
