import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { formatClock, formatDay, formatTime } from '../format';
import { CurrentTheme, themeValue } from '../state/theme';
import { useWidth } from '../state/width';
import { Panel } from './panel';

export const chartColours = ['blue', 'teal', 'violet', 'amber', 'red', 'grey'];

export interface Series {
  label: string;
  /** One of the style sheet's variables. */
  colour: string;
  values: (number | null)[];
}

interface Props {
  title: string;
  /** In seconds since 1970. */
  times: number[];
  series: Series[];
  format: (value: number) => string;
  /** The axis reaches at least this value. */
  top: number;
  height?: number;
  /** Piles the series up, and holds each value until the next time. */
  stacked?: boolean;
  note?: string;
}

const [hour, day] = [3600, 86_400];
const tickSteps = [2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800]
  .concat([1, 2, 3, 6, 12].map((hours) => hours * hour))
  .concat([1, 2, 4, 7, 15, 30, 60, 90, 180].map((days) => days * day));

function tickLabel(seconds: number, step: number): string {
  const clock = formatClock(seconds * 1e9);
  if (step >= day || (step >= hour && clock === '00:00:00')) return formatDay(seconds * 1e9);
  return step < 60 ? clock : clock.slice(0, -3);
}

/** Each series on top of those before it. */
function piled(series: Series[]): number[][] {
  let below: number[] = [];
  return series.map(({ values }) => (below = values.map((value, index) => (value ?? 0) + (below[index] ?? 0))));
}

// A history that has just begun still gets an axis in seconds.
const timeRange: uPlot.Range.Function = (_plot, first, last) => [Math.min(first, last - 20), last];

function options(
  colours: string[],
  format: Props['format'],
  top: number,
  stacked: boolean,
): Omit<uPlot.Options, 'width' | 'height'> {
  const axis = { stroke: themeValue('muted'), font: `11px ${themeValue('font')}`, ticks: { show: false } };
  return {
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: 'overview' } },
    scales: { y: { range: (_plot, _min, max) => [0, max > top ? max * 1.1 : top] }, x: { range: timeRange } },
    axes: [
      {
        ...axis,
        size: 28,
        space: 64,
        incrs: tickSteps,
        grid: { show: false },
        values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => tickLabel(tick, step)),
      },
      {
        ...axis,
        size: (_plot, labels: string[] | null) => Math.max(52, ...(labels ?? []).map(({ length }) => 7 * length + 16)),
        space: 26,
        grid: { stroke: themeValue('line'), width: 1 },
        values: (_plot, ticks) => ticks.map(format),
      },
    ],
    bands: stacked ? colours.slice(1).map((_, index) => ({ series: [index + 2, index + 1] })) : [],
    series: [
      {},
      ...colours.map(themeValue).map((stroke, index) => ({
        stroke,
        width: stacked ? 0 : 1.75,
        fill: stacked ? `${stroke}cc` : index === 0 ? `${stroke}1c` : undefined,
        ...(stacked && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
        points: { show: false },
      })),
    ],
  };
}

export function Chart({ title, times, series, format, top, height = 170, stacked = false, note }: Props) {
  const theme = useContext(CurrentTheme);
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const [plot, setPlot] = useState<uPlot>();
  const [pointed, setPointed] = useState<number>();
  const colours = series.map(({ colour }) => colour).join(' ');
  useEffect(() => {
    if (!holder.current || width === 0 || colours === '') return;
    const hooks = { setCursor: [(self: uPlot) => setPointed(self.cursor.idx ?? undefined)] };
    const made = new uPlot(
      { ...options(colours.split(' '), format, top, stacked), width, height, hooks },
      undefined,
      holder.current,
    );
    setPlot(made);
    return () => made.destroy();
  }, [colours, format, top, stacked, theme, width, height]);
  useEffect(() => {
    if (plot?.series.length !== series.length + 1) return;
    plot.setData([times, ...(stacked ? piled(series) : series.map(({ values }) => values))]);
  }, [plot, times, series, stacked]);

  const pointedTime = pointed === undefined ? undefined : times[pointed];
  return (
    <Panel title={title} aside={pointedTime === undefined ? note : formatTime(pointedTime * 1e9)}>
      <div class="chart" ref={holder} style={{ height }} role="img" aria-label={`${title}, over time`} />
      <ul class="legend chart-legend">
        {series.map(({ label, colour, values }) => {
          const value = values.at(pointed ?? -1) ?? undefined;
          return (
            <li key={colour}>
              <i class="swatch" style={{ background: `var(--${colour})` }} />
              {label} <b>{value === undefined ? '–' : format(value)}</b>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
