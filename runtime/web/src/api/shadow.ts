import { useCallback } from 'preact/hooks';
import { fetchJson, Refusal } from './fetch';
import { usePoll } from './poll';
import type { Partition } from './types';
import { urls } from './urls';

export interface Difference {
  kind: string;
  subject: string;
  text: string;
  since: number;
  /** Absent while the difference holds. */
  until?: number;
}

export interface ShadowReport {
  since: number;
  /** 0 before the first look. */
  looked: number;
  scheduler: string;
  schedulerProblem: string;
  pods: number;
  differences: Difference[];
  totals: Record<string, number | undefined>;
}

/** Whether the process runs with `--shadow`. Only a restart changes that, so this asks once for each start. */
export function useIsShadow(partitions?: Partition[]): boolean {
  const start = partitions?.map(({ lastStateTransitionTime }) => lastStateTransitionTime).join();
  const load = useCallback(
    async (signal: AbortSignal, known?: boolean) => {
      if (start === undefined || known !== undefined) return known ?? false;
      try {
        await fetchJson(urls.shadow, signal);
        return true;
      } catch (error) {
        if (error instanceof Refusal && [403, 404].includes(error.status)) return false;
        throw error;
      }
    },
    [start],
  );
  return usePoll(load).data ?? false;
}
