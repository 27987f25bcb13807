import type { Queue } from '../../api/types';

/** The queues to show: with a search, the matches and their ancestors; else those below no folded queue. */
export function visibleQueues(queues: Queue[], search: string, folded: Set<string>): Queue[] {
  const text = search.trim().toLowerCase();
  if (text === '') {
    const hidden = new Set<string>();
    for (const { queueName, parent } of queues) if (folded.has(parent) || hidden.has(parent)) hidden.add(queueName);
    return queues.filter(({ queueName }) => !hidden.has(queueName));
  }
  const kept = new Set<string>();
  for (const { queueName, parent } of queues.toReversed()) {
    if (kept.has(queueName) || queueName.toLowerCase().includes(text)) kept.add(queueName).add(parent);
  }
  return queues.filter(({ queueName }) => kept.has(queueName));
}
