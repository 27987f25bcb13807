import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDuration, formatPercent } from '../../runtime/web/src/format';
import { amountOf, formatResources } from '../../runtime/web/src/resources';

test('resources read in human units, the familiar ones first', () => {
  for (const [resources, text] of [
    [{}, '–'],
    [{ memory: 1536 * 2 ** 20, vcore: 250, pods: 0 }, '0.25 CPU · 1.5 GiB'],
    [{ vcore: 1 }, '0.001 CPU'],
    [{ vcore: 12_345_000, memory: 4 }, '12,345 CPU · 4 B'],
    [{ memory: 2 ** 63 }, '8 EiB'],
    [{ 'hugepages-2Mi': 2 ** 21, 'nvidia.com/gpu': 2 }, '2 GPU · 2 MiB hugepages-2Mi'],
    [{ pods: 1, 'nvidia.com/gpu@h100': 2, 'nvidia.com/gpu': 3 }, '3 GPU · 2 GPU@h100 · 1 Pods'],
    [{ 'memory@spot': 2 ** 30, 'vcore@spot': 500 }, '0.5 CPU@spot · 1 GiB Memory@spot'],
    [
      { 'a.io.deviceclass.resource.k8s.io/devices': 1, 'b.deviceclass.resource.k8s.io/devices': 2 },
      '1 a.io device · 2 b devices',
    ],
  ] as const) {
    assert.equal(formatResources(resources), text);
  }
});

test('a resource may be named like a property of every object', () => {
  assert.equal(amountOf({}, 'constructor'), 0);
});

test('rounding makes nothing look empty or full', () => {
  assert.deepEqual([0, 0.001, 0.416, 0.999, 1, 1.5].map(formatPercent), ['0%', '<1%', '42%', '99%', '100%', '150%']);
});

test('durations have two units at most, and a clock that is behind gives none below zero', () => {
  const texts = [-5, 0.25, 59.9, 61, 3600, 90_000].map((seconds) => formatDuration(seconds * 1e9));
  assert.deepEqual(texts, ['0ms', '250ms', '59s', '1m 1s', '1h 0m', '1d 1h']);
});
