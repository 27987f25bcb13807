import type { Pod } from '../../api/what_if_types';
import { formatDuration, formatNumber } from '../../format';

/** Pods of one application with the same outcome. */
export interface Group<Member> {
  key: string;
  first: Member;
  members: Member[];
}

/** `outcome` gives what else the pods of a group must share. Submitted pods come first, as they were asked about. */
export function grouped<Member extends Pod>(pods: Member[], outcome: (pod: Member) => unknown[]): Group<Member>[] {
  const groups = new Map<string, Group<Member>>();
  for (const pod of pods) {
    const key = JSON.stringify([pod.application, pod.queue, pod.submitted === true, ...outcome(pod)]);
    const group = groups.get(key) ?? { key, first: pod, members: [] };
    groups.set(key, group);
    group.members.push(pod);
  }
  const rank = ({ first }: Group<Member>) => (first.submitted ? 0 : 1);
  return [...groups.values()].sort((one, other) => rank(one) - rank(other));
}

export const formatSeconds = (seconds: number) => formatDuration(seconds * 1e9).replace(/ 0[smh]$/, '');

/** Such as `at once`, `after 30s` or `after 30s to 1m`. */
export function formatDelays(events: { afterSeconds: number }[]): string {
  const delays = events.map(({ afterSeconds }) => afterSeconds).sort((one, other) => one - other);
  const [least = 0, most = 0] = [delays[0], delays.at(-1)];
  return most === 0 ? 'at once' : `after ${[...new Set([least, most].map(formatSeconds))].join(' to ')}`;
}

/** Such as `n1`, `n1 and n2` or `n1 and 40 more`. */
export function formatSome(names: string[]): string {
  const distinct = [...new Set(names)];
  return distinct.length > 2
    ? `${distinct[0] ?? ''} and ${formatNumber(distinct.length - 1)} more`
    : distinct.join(' and ');
}
