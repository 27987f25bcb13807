/** Spans back from now, as the history's routes take them. */
export const periods: [span: string, label: string][] = [
  ['1h', '1 hour'],
  ['24h', '24 hours'],
  ['7d', '7 days'],
  ['30d', '30 days'],
  ['365d', '1 year'],
];
