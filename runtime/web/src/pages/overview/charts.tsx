import type { Partition, Sample } from '../../api/types';
import { Chart, chartColours, type Series } from '../../components/chart';
import { Loaded } from '../../components/loaded';
import { formatNumber, formatPercent } from '../../format';
import { resourceLabel, resourceNames, shareOf } from '../../resources';
import { lastSeconds, rates, useHistory } from './history';

function sharesOfCapacity(samples: Sample[]): Series[] {
  const names = resourceNames(samples.map(({ capacity }) => capacity));
  return chartColours.slice(0, names.length).map((colour, index) => {
    const name = names[index] ?? '';
    const values = samples.map(({ allocated, capacity }) => shareOf(allocated, capacity, name) ?? null);
    return { label: resourceLabel(name), colour, values };
  });
}

function SampleCharts({ samples }: { samples: Sample[] }) {
  if (samples.length === 0) return <p class="panel empty">The charts begin with the first sample, in a moment.</p>;
  const times = samples.map(({ time }) => time / 1e9);
  const span = Math.max(3, Math.round(samples.length / 60));
  const throughput = [
    { label: 'Allocations', colour: 'blue', values: rates(samples, 'allocations', span) },
    { label: 'Releases', colour: 'teal', values: rates(samples, 'releases', span) },
  ];
  const waiting = [{ label: 'Waiting', colour: 'amber', values: samples.map((each) => each.waitingApplications) }];
  return (
    <div class="columns three">
      <Chart
        title="Allocated by Troupe"
        times={times}
        series={sharesOfCapacity(samples)}
        format={formatPercent}
        top={1}
      />
      <Chart title="Throughput per second" times={times} series={throughput} format={formatNumber} top={1} />
      <Chart title="Applications that wait" times={times} series={waiting} format={formatNumber} top={5} />
    </div>
  );
}

export function Charts({ partition, seconds }: { partition: Partition; seconds: number }) {
  const history = useHistory(partition.name);
  return <Loaded from={history}>{(samples) => <SampleCharts samples={lastSeconds(samples, seconds)} />}</Loaded>;
}
