// The request and the answer of `POST /troupe/v1/what-if`.

export interface Question {
  partition: string;
  config?: string;
  drain?: string[];
  addNodes?: { count: number; like: string }[];
  submit?: string[];
  namespace?: string;
  user?: string;
  within?: string;
  limit?: number;
}

export interface Pod {
  pod: string;
  application: string;
  queue: string;
  /** Whether the pod comes from the question's manifest. */
  submitted?: boolean;
}

export interface Start {
  node: string;
  afterSeconds: number;
}

export type StartedPod = Pod & Start;

export interface EvictedPod extends Pod {
  node: string;
  afterSeconds: number;
  why: string;
  for?: Pod;
  /** What becomes of the pod that its controller creates again. */
  replacement?: Start | { why: string };
}

export interface WaitingPod extends Pod {
  why: string;
}

export interface FailedPod extends WaitingPod {
  afterSeconds: number;
}

export type Outcome = 'started' | 'evicted' | 'waiting' | 'failed';

export interface Forecast {
  time: number;
  withinSeconds: number;
  started: StartedPod[];
  evicted: EvictedPod[];
  waiting: WaitingPod[];
  failed: FailedPod[];
  totals: Record<Outcome, number>;
  notes: string[];
}
