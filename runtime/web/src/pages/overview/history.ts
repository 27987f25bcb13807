import { useCallback } from 'preact/hooks';
import { fetchJson } from '../../api/fetch';
import { type Load, type Polled, usePoll } from '../../api/poll';
import type { Sample } from '../../api/types';
import { urls } from '../../api/urls';

export const keptSeconds = 3600;

export function lastSeconds(samples: Sample[], seconds: number): Sample[] {
  const start = (samples.at(-1)?.time ?? 0) - seconds * 1e9;
  return samples.filter(({ time }) => time >= start);
}

/** Fetches the samples once, and then only the new ones. */
export function useHistory(partition: string): Polled<Sample[]> {
  const load = useCallback<Load<Sample[]>>(
    async (signal, previous = []) => {
      const after = previous.at(-1)?.time;
      const { samples } = await fetchJson<{ samples: Sample[] }>(urls.history(partition, after), signal);
      // JavaScript rounds the nanoseconds, so the last sample may come again.
      return lastSeconds([...previous, ...samples.filter(({ time }) => time !== after)], keptSeconds);
    },
    [partition],
  );
  return usePoll(load);
}

/** A counter's growth a second, over the `span` samples before each. */
export function rates(samples: Sample[], counter: 'allocations' | 'releases', span: number): (number | null)[] {
  return samples.map((sample, index) => {
    const earlier = samples[Math.max(0, index - span)];
    if (!earlier || earlier === sample) return null;
    return (sample[counter] - earlier[counter]) / ((sample.time - earlier.time) / 1e9);
  });
}
