import { useJson } from '../../api/poll';
import type { Device, DeviceClaim, List } from '../../api/types';
import { urls } from '../../api/urls';
import { ApplicationLink } from '../../components/links';
import { Pager } from '../../components/pager';
import { Panel } from '../../components/panel';
import { Status } from '../../components/status';
import { type Column, Table } from '../../components/table';
import { TagList } from '../../components/tags';
import { formatNumber } from '../../format';
import { usePlace } from '../../state/place';

const pageSize = 16;
const podsShown = 3;

/** A device's name, which unfolds to all that is known of it. */
function DeviceName({ name, attributes, capacity, taints }: Device) {
  const facts = Object.entries({ ...attributes, ...capacity }).map(([key, value]): [string, string] => [
    key,
    String(value),
  ]);
  return (
    <details class="pod">
      <summary>{name}</summary>
      <TagList tags={[...facts, ...taints.map(({ key, effect }): [string, string] => [`taint ${key}`, effect])]} />
    </details>
  );
}

function Holder({ claim, share = {}, pods }: DeviceClaim) {
  const amounts = Object.entries(share).map(([name, amount]) => ` · ${amount} ${name}`);
  return (
    <div>
      {pods.slice(0, podsShown).map(({ pod, applicationID }) => (
        <div key={pod}>
          {pod}
          {applicationID !== undefined && (
            <>
              {' '}
              of <ApplicationLink id={applicationID} />
            </>
          )}
        </div>
      ))}
      {pods.length > podsShown && <div>and {formatNumber(pods.length - podsShown)} more</div>}
      <span class="muted">
        claim {claim}
        {amounts.join('')}
      </span>
    </div>
  );
}

const columns: Column<Device>[] = [
  { title: 'Device', width: '22%', kind: 'prose', cell: (device) => <DeviceName {...device} /> },
  { title: 'State', width: '7rem', cell: ({ state }) => <Status status={state} /> },
  { title: 'Description', width: '18%', cell: ({ description }) => description || '–' },
  { title: 'Pool', width: '18%', cell: ({ pool, nodeID }) => (nodeID === undefined ? `${pool} (shared)` : pool) },
  {
    title: 'Held by',
    kind: 'prose',
    cell: ({ claims }) => claims.map((claim, index) => <Holder key={index} {...claim} />),
  },
];

export function NodeDevices({ partition, node }: { partition: string; node: string }) {
  const offset = usePlace().offset('deviceOffset');
  const { data } = useJson<List<Device>>(urls.devices(partition, { node, offset, limit: pageSize }));
  if (!data || data.total === 0) return null;
  return (
    <Panel title="Devices" aside={formatNumber(data.total)}>
      <Table
        columns={columns}
        rows={data.items}
        rowKey={({ pool, name }) => `${pool}/${name}`}
        empty=""
        minWidth="58rem"
      />
      <Pager total={data.total} size={pageSize} parameter="deviceOffset" />
    </Panel>
  );
}
