import type { Owner } from '../../api/history_types';
import type { Partition } from '../../api/types';
import { CoverageNote } from '../../components/coverage';
import { QueueFilter } from '../../components/filter';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { ResourceChoice } from '../../components/resource_choice';
import { Segments } from '../../components/segments';
import { Select } from '../../components/select';
import { periods } from '../../periods';
import { usePlace } from '../../state/place';
import { useReport } from './load';
import { Plots } from './plots';
import { Totals } from './totals';

const owners: [Owner, string][] = [
  ['queue', 'By queue'],
  ['user', 'By user'],
  ['namespace', 'By namespace'],
];

export function UsagePage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const period = place.get('since') || '30d';
  const by = owners.find(([owner]) => owner === place.get('by'))?.[0] ?? 'queue';
  const answer = useReport(partition.name, { period, by, queue: place.get('queue'), resource: place.get('resource') });
  return (
    <>
      <Heading title="Usage">
        <div class="controls">
          <Segments
            label="Owner"
            value={by}
            options={owners}
            onChange={(owner) => place.update({ by: owner, offset: undefined })}
          />
          <ResourceChoice names={answer.data?.resources ?? []} />
          <QueueFilter partition={partition.name} />
          <Select label="Period" value={period} options={periods} onChange={(since) => place.update({ since })} />
        </div>
      </Heading>
      <CoverageNote of={answer} />
      <Loaded from={answer}>
        {(report) =>
          report.resources.length === 0 ? (
            <p class="panel empty">Nothing was used in this period.</p>
          ) : (
            <>
              <Plots report={report} />
              <Totals report={report} period={period} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
