import { Chart, chartColours } from '../../components/chart';
import { formatDuration, formatNumber } from '../../format';
import { resourceLabel, unitOf } from '../../resources';
import type { Report } from './load';
import { hoursLabel, hoursOf } from './units';

const stepNames = new Map([
  [60e9, 'minute'],
  [3600e9, 'hour'],
  [86_400e9, 'day'],
]);

export function Plots({ report: { series, by, resource } }: { report: Report }) {
  const { start, step, until, items, others } = series;
  const owners = items.map((item) => ({ label: (item[by] ?? '') || 'None', seconds: item.seconds }));
  if (others.length > 0) owners.push({ label: 'All others', seconds: others });
  const steps = owners[0]?.seconds.length ?? 0;
  // The first and the last step are only partly within the time that was counted.
  const since = Math.max(series.since, series.history.since);
  const edges = Array.from({ length: steps + 1 }, (_, index) => Math.min(until, Math.max(since, start + index * step)));
  const times = edges.map((edge) => edge / 1e9);
  const unit = unitOf(resource);
  const means = (seconds: number[]) => {
    const values: number[] = [];
    for (const [index, time] of times.entries()) {
      const length = (times[index + 1] ?? time) - time;
      values.push(length > 0 ? (seconds[index] ?? 0) / length / unit.size : (values.at(-1) ?? 0));
    }
    return values;
  };
  const totals = (seconds: number[]) => {
    let sum = 0;
    return [0, ...seconds.map((each) => hoursOf(resource, (sum += each)))];
  };
  const lines = (valuesOf: (seconds: number[]) => number[]) =>
    owners.map(({ label, seconds }, index) => ({
      label,
      colour: chartColours[index] ?? '',
      values: valuesOf(seconds),
    }));
  const inUse = `${resourceLabel(resource)} in use${unit.name && `, in ${unit.name}`}`;
  const note = `The mean of each ${stepNames.get(step) ?? formatDuration(step)}`;
  const common = { times, format: formatNumber, top: 0.001, height: 230 };
  return (
    <div class="columns two">
      <Chart title={inUse} note={note} series={lines(means)} stacked {...common} />
      <Chart title={`${hoursLabel(resource)} so far`} series={lines(totals)} {...common} />
    </div>
  );
}
