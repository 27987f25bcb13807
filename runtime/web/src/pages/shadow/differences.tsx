import type { Difference, ShadowReport } from '../../api/shadow';
import { Name } from '../../components/links';
import { PagedTable } from '../../components/paged_table';
import { Panel } from '../../components/panel';
import type { Column } from '../../components/table';
import { Tile } from '../../components/tile';
import { formatNumber, formatTime } from '../../format';

/** What would hurt most after a move comes first. */
const kinds = [
  { kind: 'evict', label: 'Would evict', title: 'Pods that Troupe would evict' },
  { kind: 'admission', label: 'Admission', title: 'Pods that only one of the two admits' },
  { kind: 'queue', label: 'Queue', title: 'Queues that differ' },
  { kind: 'usage', label: 'Usage', title: 'Usage that differs' },
  { kind: 'start', label: 'Would start', title: 'Pods that Troupe would have started' },
  { kind: 'spare', label: 'Would spare', title: 'Victims that Troupe would have spared' },
  { kind: 'setting', label: 'Settings', title: 'Settings that Troupe ignores or reads otherwise' },
];

const holds = ({ until }: Difference) => until === undefined;

const columns: Column<Difference>[] = [
  { title: 'Subject', width: '24%', kind: 'prose', cell: ({ subject }) => <Name text={subject} /> },
  { title: 'Difference', kind: 'prose', cell: ({ text }) => text },
  { title: 'Since', width: '8rem', kind: 'prose', cell: ({ since }) => formatTime(since) },
  {
    title: 'Until',
    width: '8rem',
    kind: 'prose',
    cell: ({ until }) => (until === undefined ? <span class="pill warn">Still holds</span> : formatTime(until)),
  },
];

function tileNote(listed: Difference[], total: number): string {
  if (total === 0) return 'None';
  const holding = listed.filter(holds).length;
  if (listed.length < total) return holding > 0 ? `${formatNumber(holding)} or more now` : 'Not all are listed';
  return holding > 0 ? `${formatNumber(holding)} now` : 'None now';
}

export function Differences({ report }: { report: ShadowReport }) {
  if (report.looked === 0 && report.differences.length === 0) {
    return <p class="panel empty">Troupe has not looked at the cluster yet.</p>;
  }
  const lists = kinds.map((each) => {
    const listed = report.differences.filter(({ kind }) => kind === each.kind);
    listed.sort((one, other) => Number(holds(other)) - Number(holds(one)));
    return { ...each, listed, total: report.totals[each.kind] ?? 0 };
  });
  const found = lists.filter(({ total }) => total > 0);
  const isCompared = report.scheduler !== '' && report.schedulerProblem === '';
  return (
    <>
      <div class="tiles counts">
        {lists.map(({ kind, label, listed, total }) =>
          total === 0 && !isCompared && ['queue', 'usage'].includes(kind) ? (
            <Tile key={kind} label={label} value="–" note="Not compared" />
          ) : (
            <Tile key={kind} label={label} value={formatNumber(total)} note={tileNote(listed, total)} />
          ),
        )}
      </div>
      {found.length === 0 && <p class="panel empty">No difference has been found.</p>}
      {found.map(({ kind, title, listed, total }) => (
        <Panel
          key={kind}
          title={title}
          aside={listed.length < total && `${formatNumber(listed.length)} of ${formatNumber(total)} are listed`}
        >
          <PagedTable
            columns={columns}
            rows={listed}
            rowKey={({ subject, text, since }) => JSON.stringify([subject, text, since])}
            empty="The report has no room left for these."
            parameter={kind}
            minWidth="50rem"
          />
        </Panel>
      ))}
    </>
  );
}
