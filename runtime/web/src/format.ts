const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** Rounds to three significant digits, but keeps every digit before the point. */
export function formatNumber(value: number): string {
  return (Math.abs(value) >= 100 ? whole : threeDigits).format(value);
}

export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A percentage that is 0% only for exactly zero, and 100% only for the whole. */
export function formatPercent(share: number): string {
  if (share > 0 && share < 0.01) return '<1%';
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : Math.round(share * 100)}%`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
  const step = units.findLastIndex((_, index) => index === 0 || Math.abs(bytes) >= 1024 ** index);
  return `${formatNumber(bytes / 1024 ** step)} ${units[step] ?? ''}`;
}

export function formatDuration(nanoseconds: number): string {
  const milliseconds = Math.max(0, Math.floor(nanoseconds / 1e6));
  if (milliseconds < 1000) return `${milliseconds}ms`;
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export const now = () => Date.now() * 1e6;

const timeOfDay = new Intl.DateTimeFormat('en', { timeStyle: 'medium', hourCycle: 'h23' });
const dayOfYear = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' });
const dayAndTime = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

const dateOf = (nanoseconds: number) => new Date(nanoseconds / 1e6);

export const isSameDay = (one: number, other: number) => dateOf(one).toDateString() === dateOf(other).toDateString();

export const formatClock = (nanoseconds: number) => timeOfDay.format(dateOf(nanoseconds));

export const formatDay = (nanoseconds: number) => dayOfYear.format(dateOf(nanoseconds));

/** In the browser's time zone, with the date unless it is today's. */
export function formatTime(nanoseconds: number): string {
  return (isSameDay(nanoseconds, now()) ? timeOfDay : dayAndTime).format(dateOf(nanoseconds));
}

/** `host-port` reads `Host port`. */
export function formatCode(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('-', ' ');
}
