import { resourceLabel } from '../resources';
import { type Place, usePlace } from '../state/place';
import { Segments } from './segments';

export function chosenResource(place: Place, names: string[]): string {
  return names.includes(place.get('resource')) ? place.get('resource') : (names[0] ?? '');
}

export function ResourceChoice({ names }: { names: string[] }) {
  const place = usePlace();
  return (
    <Segments
      label="Resource"
      value={chosenResource(place, names)}
      options={names.map((name) => [name, resourceLabel(name)])}
      onChange={(resource) => place.update({ resource })}
    />
  );
}
