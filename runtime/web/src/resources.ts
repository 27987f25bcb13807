import type { Resources } from './api/types';
import { formatBytes, formatNumber } from './format';

const familiar = new Map([
  ['vcore', 'CPU'],
  ['memory', 'Memory'],
  ['nvidia.com/gpu', 'GPU'],
  ['pods', 'Pods'],
  ['ephemeral-storage', 'Storage'],
]);
const familiarOrder = [...familiar.keys()];

/** A quota counts what runs on a flavor of node under a second name, such as `nvidia.com/gpu@h100`. */
const plainName = (name: string) => name.replace(/@[^@]*$/, '');

export const isFlavored = (name: string) => plainName(name) !== name;

const isBytes = (name: string) => name === 'memory' || name === 'ephemeral-storage' || name.startsWith('hugepages-');

/** The devices of a DRA class read as `gpu.example.com devices`. */
export function resourceLabel(name: string, amount?: number): string {
  const plain = plainName(name);
  const short = plain.replace('.deviceclass.resource.k8s.io/devices', amount === 1 ? ' device' : ' devices');
  return (familiar.get(plain) ?? short) + name.slice(plain.length);
}

/** Undefined where the resource is not named: for a limit, that differs from 0. */
export function limitOf(resources: Resources | undefined, name: string): number | undefined {
  return resources && Object.hasOwn(resources, name) ? resources[name] : undefined;
}

export const amountOf = (resources: Resources | undefined, name: string) => limitOf(resources, name) ?? 0;

/** Undefined where there is no capacity. */
export function shareOf(used: Resources | undefined, capacity: Resources | undefined, name: string) {
  const whole = amountOf(capacity, name);
  return whole > 0 ? amountOf(used, name) / whole : undefined;
}

/** The names with an amount in any of these, the familiar ones first, and each flavored one after its plain one. */
export function resourceNames(all: (Resources | undefined)[]): string[] {
  const names = new Set<string>();
  for (const resources of all) {
    for (const name in resources) if (resources[name] !== 0) names.add(name);
  }
  const rank = (name: string) =>
    familiar.has(plainName(name)) ? familiarOrder.indexOf(plainName(name)) : familiarOrder.length;
  return [...names].sort().sort((one, other) => rank(one) - rank(other));
}

/** What people count a resource in: cores, GiB or pieces. */
export function unitOf(name: string): { size: number; name: string } {
  const plain = plainName(name);
  return isBytes(plain) ? { size: 2 ** 30, name: 'GiB' } : { size: plain === 'vcore' ? 1000 : 1, name: '' };
}

/** Formats an amount for a place that already names the resource. */
export function formatAmount(name: string, amount: number): string {
  const plain = plainName(name);
  return isBytes(plain) ? formatBytes(amount) : formatNumber(plain === 'vcore' ? amount / 1000 : amount);
}

export function formatResource(name: string, amount: number): string {
  return name === 'memory' ? formatBytes(amount) : `${formatAmount(name, amount)} ${resourceLabel(name, amount)}`;
}

export function formatResources(resources: Resources | undefined): string {
  const parts = resourceNames([resources]).map((name) => formatResource(name, amountOf(resources, name)));
  return parts.join(' · ') || '–';
}
