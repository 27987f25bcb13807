import { useCallback } from 'preact/hooks';
import { fetchJson } from '../../api/fetch';
import { type Polled, usePoll } from '../../api/poll';
import type { List, NodeSummary } from '../../api/types';
import { type Query, urls } from '../../api/urls';

const limit = 10_000;

export function useAllNodes(partition: string, { state, free, atLeast }: Query): Polled<NodeSummary[]> {
  const load = useCallback(
    async (signal: AbortSignal) => {
      // A node that is added between two pages makes another appear on both.
      const nodes = new Map<string, NodeSummary>();
      for (let offset = 0, total = 1; offset < total; offset += limit) {
        const page = await fetchJson<List<NodeSummary>>(
          urls.nodes(partition, { state, free, atLeast, offset, limit }),
          signal,
        );
        for (const node of page.items) nodes.set(node.nodeID, node);
        total = page.total;
      }
      return [...nodes.values()];
    },
    [partition, state, free, atLeast],
  );
  return usePoll(load);
}
