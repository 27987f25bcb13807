import { useMemo } from 'preact/hooks';
import type { NodeSummary, Partition } from '../../api/types';
import { Legend } from '../../components/bar';
import { Heading } from '../../components/heading';
import { Loaded } from '../../components/loaded';
import { Panel } from '../../components/panel';
import { chosenResource, ResourceChoice } from '../../components/resource_choice';
import { SearchBox } from '../../components/search_box';
import { formatCount } from '../../format';
import { isFlavored, resourceNames } from '../../resources';
import { usePlace } from '../../state/place';
import { useAllNodes } from './all_nodes';
import { filterQuery, Filters } from './filters';
import { HeatMap } from './heat_map';
import { NodeTable, sortedNodes } from './node_table';
import { heatLevels } from './paint';

const legend: [string, string][] = [
  ...heatLevels.map((label, level): [string, string] => [`heat-${level}`, label]),
  ['absent', 'Has none'],
  ['corner', 'Unschedulable'],
];

function Nodes({ all, resources }: { all: NodeSummary[]; resources: string[] }) {
  const place = usePlace();
  const search = place.get('search').trim().toLowerCase();
  const sort = place.get('sort') || 'id';
  const nodes = useMemo(() => {
    const matches = all.filter(({ nodeID }) => nodeID.toLowerCase().includes(search));
    return sortedNodes(matches, sort);
  }, [all, search, sort]);
  return (
    <>
      {nodes.length > 0 && (
        <Panel title="Heat map" aside={<Legend items={legend} />}>
          <HeatMap nodes={nodes} resource={chosenResource(place, resources)} />
        </Panel>
      )}
      <NodeTable nodes={nodes} resources={resources} sort={sort} />
    </>
  );
}

export function NodesPage({ partition }: { partition: Partition }) {
  const answer = useAllNodes(partition.name, filterQuery(usePlace()));
  const resources = resourceNames([partition.capacity.capacity]).filter((name) => !isFlavored(name));
  return (
    <>
      <Heading title="Nodes">
        <span class="muted">{answer.data && formatCount(answer.data.length, 'node')}</span>
        <div class="controls">
          <SearchBox label="Search nodes" />
          <Filters resources={resources} />
          <ResourceChoice names={resources} />
        </div>
      </Heading>
      <Loaded from={answer}>
        {(all) =>
          all.length === 0 && !partition.totalNodes ? (
            <p class="panel empty">This partition has no nodes.</p>
          ) : (
            <Nodes all={all} resources={resources} />
          )
        }
      </Loaded>
    </>
  );
}
