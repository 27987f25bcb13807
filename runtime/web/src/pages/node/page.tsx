import { isMissing, useJson } from '../../api/poll';
import type { NodeDetail, Partition } from '../../api/types';
import { urls } from '../../api/urls';
import { Events } from '../../components/events';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { Notice } from '../../components/notice';
import { Panel } from '../../components/panel';
import { NodeState } from '../../components/status';
import { TagList } from '../../components/tags';
import { UseTiles } from '../../components/tile';
import { usePlace } from '../../state/place';
import { NodeAllocations } from './allocations';
import { NodeDevices } from './devices';
import { NodeVacancies } from './vacancies';

function TagPanel({ title, tags }: { title: string; tags: [string, string][] }) {
  return <Panel title={title}>{tags.length > 0 ? <TagList tags={tags} /> : <p class="empty">It has none.</p>}</Panel>;
}

function Detail({ partition, node }: { partition: string; node: NodeDetail }) {
  const labels = Object.entries(node.labels ?? {});
  const taints = (node.taints ?? []).map(({ key, value, effect }): [string, string] => [
    value ? `${key}=${value}` : key,
    effect,
  ]);
  return (
    <>
      <Heading kind="Node" title={node.nodeID}>
        <NodeState node={node} />
        {node.reservedFor && <span class="muted">Reserved for {node.reservedFor.join(', ')}</span>}
      </Heading>
      <div class="tiles">
        <UseTiles capacity={node.capacity} allocated={node.allocated} foreign={node.occupied} />
      </div>
      <div class="columns wide-narrow">
        <div class="stack">
          <NodeAllocations node={node} />
          <NodeDevices partition={partition} node={node.nodeID} />
          {node.vacancies && <NodeVacancies rows={node.vacancies} />}
          <Events query={{ partition, objectID: node.nodeID, type: 'node' }} count={50} />
        </div>
        <div class="stack">
          {taints.length > 0 && <TagPanel title="Taints" tags={taints} />}
          {labels.length > 0 && <TagPanel title="Labels" tags={labels} />}
          <TagPanel title="Attributes" tags={Object.entries(node.attributes ?? {})} />
        </div>
      </div>
    </>
  );
}

export function NodePage({ partition }: { partition: Partition }) {
  const place = usePlace();
  const id = place.get('id');
  const answer = useJson<NodeDetail>(urls.node(partition.name, id));
  if (isMissing(answer)) {
    return (
      <Notice title="No such node">
        Partition {partition.name} has no node <b>{id}</b>. <a href={place.link('nodes')}>See all nodes</a>.
      </Notice>
    );
  }
  return <Loaded from={answer}>{(node) => <Detail partition={partition.name} node={node} />}</Loaded>;
}
