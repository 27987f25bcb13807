import { formatNumber } from '../../format';
import { resourceLabel, unitOf } from '../../resources';

/** The server counts amounts times seconds. The page shows cores, GiB or pieces, times hours. */
export const hoursOf = (resource: string, seconds: number) => seconds / unitOf(resource).size / 3600;

export const hoursLabel = (resource: string) =>
  [resourceLabel(resource), unitOf(resource).name, 'hours'].filter(Boolean).join(' ');

export const formatHours = (hours: number) => (hours > 0 && hours < 0.001 ? '<0.001' : formatNumber(hours));
