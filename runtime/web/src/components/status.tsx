import type { Run, RunPod } from '../api/history_types';
import type { Act, Application, NodeStatus } from '../api/types';
import { formatCode, formatCount, formatNumber } from '../format';

const tones = {
  good: ['running', 'active', 'healthy', 'open', 'free'],
  info: [
    'reserving',
    'resuming',
    'accepted',
    'placeholder',
    'replacing',
    'reserved',
    'tainted',
    'full',
    'held',
    'promoted',
    'shared',
  ],
  warn: ['waiting', 'degraded', 'timing-out', 'unschedulable', 'draining', 'timed-out', 'interrupted', 'node-removed'],
  bad: ['failing', 'failed', 'rejected', 'preempted', 'unhealthy', 'unusable', 'disconnected', 'failed-to-start'],
};

export function toneOf(status: string): string {
  return Object.entries(tones).find(([, statuses]) => statuses.includes(status))?.[0] ?? '';
}

export const statusLabel = (status: string) => (status === 'timed-out' ? 'Timed out, never ran' : formatCode(status));

export function Status({ status }: { status: string }) {
  return <span class={`pill ${toneOf(status)}`}>{statusLabel(status)}</span>;
}

export function formatMembers({ present, minimum }: NonNullable<Application['members']>): string {
  return `${formatNumber(present)} of ${formatNumber(minimum)}`;
}

const marks: Partial<Record<Act['act'], string>> = { hold: 'held', cancel: 'cancelled', promote: 'promoted' };

/** Marks an act that is in force. */
function ActMark({ act }: { act: Act }) {
  const mark = marks[act.act];
  if (mark === undefined) return null;
  return (
    <span title={act.message}>
      {' '}
      <Status status={mark} />
    </span>
  );
}

export function ApplicationStatus({ application: { status, members, acts = [] } }: { application: Application }) {
  return (
    <>
      <Status status={status} />
      {status === 'degraded' && members && <span class="muted"> {formatMembers(members)}</span>}
      {acts.map((act) => (
        <ActMark key={act.act} act={act} />
      ))}
    </>
  );
}

export function RunOutcome({ run: { outcome, evicted } }: { run: Run }) {
  return (
    <>
      <Status status={outcome} /> {evicted > 0 && <span class="muted">{formatCount(evicted, 'pod')} preempted</span>}
    </>
  );
}

export function PodFate({ pod: { ending, cause, nodeID } }: { pod: RunPod }) {
  const status = ending ?? (cause ? 'preempted' : nodeID === undefined ? 'waiting' : 'running');
  return <span class={`pill ${toneOf(status)}`}>{formatCode(status)}</span>;
}

export function NodeState({ node: { state, cause } }: { node: NodeStatus }) {
  return (
    <>
      <Status status={state} /> {cause !== undefined && <span class="muted">{cause}</span>}
    </>
  );
}
