import { Bar } from '../../components/bar';
import { NameLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { type Column, Table } from '../../components/table';
import { formatCode, formatPercent, formatTime } from '../../format';
import { amountOf, resourceLabel } from '../../resources';
import { usePlace } from '../../state/place';
import type { Report } from './load';
import { formatHours, hoursLabel, hoursOf } from './units';

const pageSize = 50;

type Row = Report['items'][number];

export function Totals({ report, period }: { report: Report; period: string }) {
  const { items, by, resource, resources } = report;
  const place = usePlace();
  const offset = place.offset();
  const used = (row: Row) => amountOf(row.seconds, resource);
  const whole = items.reduce((sum, row) => sum + used(row), 0);
  const owner = ({ [by]: name = '' }: Row) =>
    name === '' ? (
      <span class="muted">None</span>
    ) : (
      <NameLink page="history" query={{ queue: place.get('queue'), [by]: name, since: period }} name={name} />
    );
  const share = (row: Row) => (
    <span class="use">
      <Bar whole={whole} parts={[['used', used(row)]]} />
      {formatPercent(used(row) / whole)}
    </span>
  );
  const hours = (name: string): Column<Row> => ({
    title: hoursLabel(name),
    kind: 'number',
    width: '10rem',
    cell: ({ seconds }) => (amountOf(seconds, name) > 0 ? formatHours(hoursOf(name, amountOf(seconds, name))) : '–'),
  });
  const columns: Column<Row>[] = [
    { title: formatCode(by), kind: 'prose', cell: owner },
    hours(resource),
    { title: `Share of the ${resourceLabel(resource)} used`, width: '19rem', cell: share },
    ...resources.filter((name) => name !== resource).map(hours),
  ];
  const since = Math.max(report.since, report.history.since);
  return (
    <Panel title="Totals" aside={`Since ${formatTime(since)}`}>
      <Table
        columns={columns}
        rows={items.toSorted((a, b) => used(b) - used(a)).slice(offset, offset + pageSize)}
        rowKey={(row) => row[by] ?? ''}
        empty=""
        minWidth={`${34 + 10 * resources.length}rem`}
      />
      <Pager total={items.length} size={pageSize} />
    </Panel>
  );
}
