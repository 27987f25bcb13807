import type { Query } from '../../api/urls';
import { Filter } from '../../components/filter';
import { type Option, Select } from '../../components/select';
import { formatCode } from '../../format';
import { resourceLabel, unitOf } from '../../resources';
import { type Place, usePlace } from '../../state/place';

const states = ['open', 'full', 'reserved', 'tainted', 'unschedulable'];

/** The server's parameters for the filters in the URL, which has `atLeast` in cores, GiB or pieces. */
export function filterQuery(place: Place): Query {
  const free = place.get('free');
  const atLeast = Math.min(Math.round(Number(place.get('atLeast')) * unitOf(free).size), Number.MAX_SAFE_INTEGER);
  return { state: place.get('state'), free, atLeast: free && atLeast > 0 ? atLeast : undefined };
}

export function Filters({ resources }: { resources: string[] }) {
  const place = usePlace();
  const free = place.get('free');
  const rooms = resources.map((name): Option => [name, `With free ${resourceLabel(name)}`]);
  const choose = (name: string) =>
    place.update({ free: name, resource: name || place.get('resource'), atLeast: undefined, offset: undefined });
  const least = `${unitOf(free).name} at least`.trim();
  return (
    <>
      <Filter
        label="State"
        parameter="state"
        options={[['', 'Any state'], ...states.map((state): Option => [state, formatCode(state)])]}
      />
      <Select label="Free room" value={free} options={[['', 'Any room'], ...rooms]} onChange={choose} />
      {free && (
        <input
          key={free}
          type="number"
          min={0}
          step="any"
          aria-label="At least"
          placeholder={formatCode(least)}
          defaultValue={place.get('atLeast')}
          onInput={(event) => place.update({ atLeast: event.currentTarget.value, offset: undefined })}
        />
      )}
    </>
  );
}
