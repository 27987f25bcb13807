import { useCallback } from 'preact/hooks';
import { fetchJson } from '../../api/fetch';
import type { Owner, Usage, UsageSeries } from '../../api/history_types';
import { type Polled, storeRestMs, usePoll } from '../../api/poll';
import { urls } from '../../api/urls';
import { chartColours } from '../../components/chart';
import { resourceNames } from '../../resources';

export interface Report extends Usage {
  by: Owner;
  resources: string[];
  resource: string;
  series: UsageSeries;
}

export interface Question {
  period: string;
  by: Owner;
  queue: string;
  resource: string;
}

/** The totals, and one resource's course over the same time. */
export function useReport(partition: string, { period, by, queue, resource: wanted }: Question): Polled<Report> {
  const load = useCallback(
    async (signal: AbortSignal): Promise<Report> => {
      const usage = await fetchJson<Usage>(urls.usage(partition, { since: period, by, queue }), signal);
      const resources = resourceNames(usage.items.map(({ seconds }) => seconds));
      const resource = resources.includes(wanted) ? wanted : (resources[0] ?? '');
      // A history that is younger than the period fills the plot, in finer steps.
      const since = usage.history.since > usage.since ? usage.history.since : period;
      const query = { since, by, queue, resource, top: chartColours.length - 1 };
      const series = await fetchJson<UsageSeries>(urls.usageSeries(partition, query), signal);
      return { ...usage, by, resources, resource, series };
    },
    [partition, period, by, queue, wanted],
  );
  return usePoll(load, storeRestMs);
}
