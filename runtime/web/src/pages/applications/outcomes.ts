import { useCallback } from 'preact/hooks';
import { fetchJson } from '../../api/fetch';
import type { Run, RunList } from '../../api/history_types';
import { storeRestMs, usePoll } from '../../api/poll';
import type { Application } from '../../api/types';
import { type Query, urls } from '../../api/urls';
import { isSameRun } from '../run/same_run';

const mostRuns = 500;

/** Adds the history's run to each ended application. The scheduler calls one Completed even if it never ran. */
export function useRuns(partition: string, applications: Application[], { search, queue, user }: Query) {
  const anyEnded = applications.some(({ finishedTime }) => finishedTime !== undefined);
  const url = urls.runs(partition, { search, queue, user, ended: 'true', limit: mostRuns });
  const load = useCallback(
    async (signal: AbortSignal): Promise<Run[]> => (anyEnded ? (await fetchJson<RunList>(url, signal)).items : []),
    [url, anyEnded],
  );
  const runs = usePoll(load, storeRestMs).data ?? [];
  return applications.map((application) => ({ ...application, run: runs.find((run) => isSameRun(application, run)) }));
}
