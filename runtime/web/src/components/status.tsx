import { formatCode } from '../format';

const tones = {
  good: ['running', 'healthy', 'schedulable'],
  info: ['reserving', 'resuming', 'accepted', 'placeholder', 'replacing', 'reserved'],
  warn: ['waiting', 'timing-out', 'unschedulable', 'draining'],
  bad: ['failing', 'failed', 'rejected', 'preempted', 'unhealthy'],
};

export function toneOf(status: string): string {
  return Object.entries(tones).find(([, statuses]) => statuses.includes(status))?.[0] ?? '';
}

export function Status({ status }: { status: string }) {
  return <span class={`pill ${toneOf(status)}`}>{formatCode(status)}</span>;
}
