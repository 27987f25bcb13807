import { formatCode } from './format';

export const reasonLabels = new Map([
  ['queue-max', 'Queue at its maximum'],
  ['user-limit', 'User limit'],
  ['group-limit', 'Group limit'],
  ['max-applications', 'Too many applications'],
  ['never-fits', 'Can never fit'],
  ['no-room', 'No room'],
  ['constraints', 'Constraints'],
  ['gang-incomplete', 'Gang incomplete'],
  ['awaiting-release', 'Awaiting a release'],
  ['queue-stopped', 'Queue stopped'],
  ['held', 'Held'],
  ['cancelled', 'Cancelled'],
  ['back-off', 'Backing off'],
  ['next', 'Next in line'],
]);

export const reasonLabel = (code: string) => reasonLabels.get(code) ?? formatCode(code);
