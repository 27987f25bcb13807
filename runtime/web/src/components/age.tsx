import { formatDuration, formatTime } from '../format';
import { useNow } from '../state/moment';

export function Age({ since }: { since: number }) {
  const age = useNow() - since;
  return <span title={formatTime(since)}>{age < 1e9 ? '0s' : formatDuration(age)}</span>;
}
