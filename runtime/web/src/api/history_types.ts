// The answers that come from the history's store.

import type { BriefReason, List, Resources } from './types';

export interface Coverage {
  store: string;
  since: number;
  lost: number;
  error?: string;
}

export interface Recorded {
  history: Coverage;
}

export interface Run {
  id: number;
  applicationID: string;
  queueName: string;
  user: string;
  namespace: string;
  outcome: string;
  cause?: string;
  submissionTime: number;
  startTime?: number;
  stopTime?: number;
  finishedTime?: number;
  pods: number;
  evicted: number;
}

export interface RunList extends List<Run>, Recorded {
  /** Whether counting stopped at `total`. */
  more: boolean;
}

export interface Preemptor {
  applicationID: string;
  queueName: string;
}

export interface RunPod {
  key: string;
  pod: string;
  nodeID?: string;
  placeholder: boolean;
  resource: Resources;
  requestTime: number;
  allocationTime?: number;
  endTime?: number;
  ending?: string;
  cause?: string;
  for?: Preemptor;
}

export interface FoundPod extends RunPod {
  run: number;
  applicationID: string;
}

export interface Stretch {
  time: number;
  status: string;
  reason?: BriefReason;
}

export interface RunDetail extends Run, Recorded {
  account: string[];
  evictions: { message: string; pods: number; time?: number; for?: Preemptor }[];
  timeline: Stretch[];
  podList: List<RunPod>;
  otherRuns: Run[];
}

export type Owner = 'queue' | 'user' | 'namespace';

type Owned<Seconds> = Partial<Record<Owner, string>> & { seconds: Seconds };

export interface Usage extends Recorded {
  since: number;
  until: number;
  items: Owned<Resources>[];
}

export interface UsageSeries extends Recorded {
  since: number;
  until: number;
  start: number;
  step: number;
  items: Owned<number[]>[];
  others: number[];
}
