import type { ApplicationDetail, TaskGroup } from '../../api/types';
import { Amounts } from '../../components/amounts';
import { Bar, type Fill, Legend } from '../../components/bar';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatDuration, formatNumber } from '../../format';
import { useNow } from '../../state/moment';

const losses = [
  ['timedOut', 'timed out'],
  ['lost', 'lost with a node'],
  ['preempted', 'preempted'],
  ['deleted', 'deleted'],
  ['unused', 'not needed'],
] as const;

function formatLosses(group: TaskGroup): string {
  const parts = losses.filter(([field]) => group[field] > 0);
  return parts.map(([field, words]) => `${formatNumber(group[field])} ${words}`).join(', ') || '–';
}

const columns: Column<TaskGroup>[] = [
  { title: 'Task group', kind: 'prose', cell: (group) => group.name },
  { title: 'Each member', kind: 'prose', cell: (group) => <Amounts of={group.size} /> },
  { title: 'Members', width: '6.5rem', kind: 'number', cell: (group) => formatNumber(group.members) },
  { title: 'Replaced', width: '6.5rem', kind: 'number', cell: (group) => formatNumber(group.replaced) },
  { title: 'Placeholders that went', width: '32%', kind: 'prose', cell: formatLosses },
];

export function Gang({ application: { gang, taskGroups } }: { application: ApplicationDetail }) {
  const now = useNow();
  const sum = (field: 'members' | 'replaced') => taskGroups.reduce((all, group) => all + group[field], 0);
  const [replaced, placed, waiting] = [sum('replaced'), gang?.placed ?? 0, gang?.waiting ?? 0];
  const stages: [Fill, number, string][] = [
    ['used', replaced, 'replaced by real pods'],
    ['placeholder', placed, 'placed'],
    ['pending', waiting, 'without a node'],
    // A placeholder that went may have been sent again, so the losses do not add up to this.
    ['foreign', sum('members') - replaced - placed - waiting, 'gone'],
  ];
  const reached = stages.filter(([, count]) => count > 0);
  const notes = [
    gang && gang.swapping > 0 && `${formatNumber(gang.swapping)} swapping`,
    gang?.deadline !== undefined && `Times out in ${formatDuration(gang.deadline - now)}`,
  ];
  return (
    <Panel title="Gang" aside={notes.filter(Boolean).join(' · ')}>
      <div class="gang">
        <Bar whole={sum('members')} parts={reached.map(([fill, count]) => [fill, count])} />
        <Legend items={reached.map(([fill, count, words]) => [fill, `${formatNumber(count)} ${words}`])} />
      </div>
      <Table columns={columns} rows={taskGroups} rowKey={({ name }) => name} empty="" minWidth="46rem" />
    </Panel>
  );
}
