import { formatDuration, formatTime, now } from '../format';

export function Age({ since }: { since: number }) {
  const age = now() - since;
  return <span title={formatTime(since)}>{age < 1e9 ? '0s' : formatDuration(age)}</span>;
}
