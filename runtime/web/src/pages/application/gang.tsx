import type { ApplicationDetail } from '../../api/types';
import { Bar, type Fill, Legend } from '../../components/bar';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatDuration, formatNumber, now } from '../../format';
import { formatResources } from '../../resources';

type TaskGroup = ApplicationDetail['taskGroups'][number];

const columns: Column<TaskGroup>[] = [
  { title: 'Task group', cell: (group) => group.name },
  { title: 'Each member', cell: (group) => formatResources(group.size) },
  { title: 'Members', width: '6.5rem', kind: 'number', cell: (group) => formatNumber(group.count) },
  { title: 'Replaced', width: '6.5rem', kind: 'number', cell: (group) => formatNumber(group.replaced) },
  { title: 'Timed out', width: '6.5rem', kind: 'number', cell: (group) => formatNumber(group.timedOut) },
];

export function Gang({ application: { gang, taskGroups } }: { application: ApplicationDetail }) {
  const sum = (field: 'count' | 'replaced' | 'timedOut') => taskGroups.reduce((all, group) => all + group[field], 0);
  const stages: [Fill, number, string][] = [
    ['used', sum('replaced'), 'replaced by real pods'],
    ['placeholder', gang?.placed ?? 0, 'placed'],
    ['pending', gang?.waiting ?? 0, 'without a node'],
    ['bad', sum('timedOut'), 'timed out'],
  ];
  const reached = stages.filter(([, count]) => count > 0);
  const notes = [
    gang && gang.swapping > 0 && `${formatNumber(gang.swapping)} swapping`,
    gang?.deadline !== undefined && `Times out in ${formatDuration(gang.deadline - now())}`,
  ];
  return (
    <Panel title="Gang" aside={notes.filter(Boolean).join(' · ')}>
      <div class="gang">
        <Bar whole={sum('count')} parts={reached.map(([fill, count]) => [fill, count])} />
        <Legend items={reached.map(([fill, count, words]) => [fill, `${formatNumber(count)} ${words}`])} />
      </div>
      <Table columns={columns} rows={taskGroups} rowKey={({ name }) => name} empty="" minWidth="40rem" />
    </Panel>
  );
}
