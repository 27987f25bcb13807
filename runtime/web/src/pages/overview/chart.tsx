import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { Panel } from '../../components/panel';
import { formatTime } from '../../format';
import { CurrentTheme, themeValue } from '../../state/theme';
import { useWidth } from '../../state/width';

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
}

const height = 170;

// A history that has just begun still gets an axis in seconds.
const timeRange: uPlot.Range.Function = (_plot, first, last) => [Math.min(first, last - 20), last];

function options(colours: string[], format: Props['format'], top: number): Omit<uPlot.Options, 'width'> {
  const axis = { stroke: themeValue('muted'), font: `11px ${themeValue('font')}`, ticks: { show: false } };
  const clock = (seconds: number, step: number) => formatTime(seconds * 1e9).slice(-8, step < 60 ? undefined : -3);
  return {
    height,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: 'overview' } },
    scales: { y: { range: (_plot, _min, max) => [0, max > top ? max * 1.1 : top] }, x: { range: timeRange } },
    axes: [
      {
        ...axis,
        size: 28,
        space: 64,
        incrs: [2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800],
        grid: { show: false },
        values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => clock(tick, step)),
      },
      {
        ...axis,
        size: 52,
        space: 26,
        grid: { stroke: themeValue('line'), width: 1 },
        values: (_plot, ticks) => ticks.map(format),
      },
    ],
    series: [
      {},
      ...colours.map(themeValue).map((stroke, index) => ({
        stroke,
        width: 1.75,
        fill: index === 0 ? `${stroke}1c` : undefined,
        points: { show: false },
      })),
    ],
  };
}

export function Chart({ title, times, series, format, top }: Props) {
  const theme = useContext(CurrentTheme);
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  const [plot, setPlot] = useState<uPlot>();
  const [pointed, setPointed] = useState<number>();
  const colours = series.map(({ colour }) => colour).join(' ');
  useEffect(() => {
    if (!holder.current || width === 0 || colours === '') return;
    const hooks = { setCursor: [(self: uPlot) => setPointed(self.cursor.idx ?? undefined)] };
    const made = new uPlot({ ...options(colours.split(' '), format, top), width, hooks }, undefined, holder.current);
    setPlot(made);
    return () => made.destroy();
  }, [colours, format, top, theme, width]);
  useEffect(() => {
    if (plot?.series.length === series.length + 1) plot.setData([times, ...series.map(({ values }) => values)]);
  }, [plot, times, series]);

  const pointedTime = pointed === undefined ? undefined : times[pointed];
  return (
    <Panel title={title} aside={pointedTime !== undefined && formatTime(pointedTime * 1e9)}>
      <div class="chart" ref={holder} style={{ height }} role="img" aria-label={`${title}, over time`} />
      <ul class="legend chart-legend">
        {series.map(({ label, colour, values }) => {
          const value = values.at(pointed ?? -1) ?? undefined;
          return (
            <li key={label}>
              <i class="swatch" style={{ background: `var(--${colour})` }} />
              {label} <b>{value === undefined ? '–' : format(value)}</b>
            </li>
          );
        })}
      </ul>
    </Panel>
  );
}
