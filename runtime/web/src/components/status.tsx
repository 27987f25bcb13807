import type { Application, NodeStatus } from '../api/types';
import { formatCode, formatNumber } from '../format';

const tones = {
  good: ['running', 'healthy', 'open', 'free'],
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
    'shared',
  ],
  warn: ['waiting', 'degraded', 'timing-out', 'unschedulable', 'draining'],
  bad: ['failing', 'failed', 'rejected', 'preempted', 'unhealthy', 'unusable'],
};

export function toneOf(status: string): string {
  return Object.entries(tones).find(([, statuses]) => statuses.includes(status))?.[0] ?? '';
}

export function Status({ status }: { status: string }) {
  return <span class={`pill ${toneOf(status)}`}>{formatCode(status)}</span>;
}

export function formatMembers({ present, minimum }: NonNullable<Application['members']>): string {
  return `${formatNumber(present)} of ${formatNumber(minimum)}`;
}

export function ApplicationStatus({ application: { status, members } }: { application: Application }) {
  return (
    <>
      <Status status={status} />
      {status === 'degraded' && members && <span class="muted"> {formatMembers(members)}</span>}
    </>
  );
}

export function NodeState({ node: { state, cause } }: { node: NodeStatus }) {
  return (
    <>
      <Status status={state} /> {cause !== undefined && <span class="muted">{cause}</span>}
    </>
  );
}
