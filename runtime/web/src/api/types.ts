// The answers of the REST API, as far as the page reads them. Times are in nanoseconds since 1970.

export type Resources = Record<string, number>;
export type Tags = Record<string, string>;

export interface List<Item> {
  total: number;
  items: Item[];
}

export interface Partition {
  name: string;
  clusterId: string;
  lastStateTransitionTime: number;
  totalNodes?: number;
  totalContainers?: number;
  capacity: { capacity?: Resources };
}

export interface Sample {
  time: number;
  capacity: Resources;
  allocated: Resources;
  allocations: number;
  releases: number;
  waitingApplications: number;
}

export interface WaitingTotal {
  code: string;
  applications: number;
  asks: number;
}

export interface Room {
  capacity: Resources;
  allocated: Resources;
  foreign: Resources;
  unschedulable: Resources;
  free: Resources;
}

export interface Fault {
  partition?: string;
  nodeID?: string;
  message: string;
}

export interface Health {
  checked?: number;
  shim: { connected: boolean; message?: string };
  faults: Fault[];
}

export interface SchedulerEvent {
  id: number;
  time: number;
  type: 'app' | 'request' | 'node' | 'queue' | 'usergroup';
  detail: string;
  objectID: string;
  referenceID?: string;
  warning: boolean;
  message: string;
}

export interface Queue {
  queueName: string;
  parent: string;
  leaf: boolean;
  dynamic: boolean;
  draining: boolean;
  held: boolean;
  used: Resources;
  pending: Resources;
  guaranteed: Resources;
  max: Resources;
  effectiveMax: Resources;
  borrowed: Resources;
  unguaranteed: Resources;
  overMax: Resources;
  heldByCount: boolean;
  maxApplications: number;
  fairShare?: { halfLife?: number; pastUse?: number; fairPart?: number; users?: { user: string; pastUse: number }[] };
  applications: number;
  waitingApplications: number;
}

export interface BriefReason {
  code: string;
  message: string;
}

export interface Act {
  act: 'hold' | 'release' | 'cancel' | 'promote' | 'demote';
  by: string;
  time: number;
  message: string;
}

export interface Application {
  applicationID: string;
  queueName: string;
  user: string;
  status: string;
  submissionTime: number;
  finishedTime?: number;
  rejectedMessage?: string;
  acts?: Act[];
  used: Resources;
  placeholders: Resources;
  held: Resources;
  pending: Resources;
  allocations: number;
  waitingAsks: number;
  members?: { present: number; minimum: number };
  gang?: { placed: number; waiting: number; swapping: number; deadline?: number };
  reason?: BriefReason;
}

export interface Pod {
  key: string;
  resource: Resources;
  priority: number;
  placeholder: boolean;
  taskGroup: string;
  tags: Tags;
  requestTime: number;
}

export interface Allocation extends Pod {
  nodeID: string;
  allocationTime: number;
  stage: string;
  devices?: { pool: string; name: string; claim: string }[];
}

export interface Ask extends Pod {
  reservedNode?: string;
  reason?: BriefReason;
}

export interface Vacancy {
  taskGroup: string;
  resource: Resources;
  nodeID?: string;
  deadline: number;
}

export interface TaskGroup {
  name: string;
  size: Resources;
  members: number;
  replaced: number;
  timedOut: number;
  lost: number;
  preempted: number;
  deleted: number;
  unused: number;
}

export interface ApplicationDetail extends Application {
  groups: string[];
  peak: Resources;
  stateLog: { time: number; state: string }[];
  taskGroups: TaskGroup[];
  allocationList: List<Allocation>;
  askList: List<Ask>;
  vacancyList: List<Vacancy>;
}

export interface Reason extends BriefReason {
  asks: number;
  help?: string;
  node?: string;
  resource?: string;
  limit?: number;
  used?: number;
  asked?: number;
  missing?: number;
  holders?: { applicationID: string; used: number }[];
  nodes?: Record<string, number>;
  preemption?: { message: string; leaving?: LeavingPod[] };
}

export interface LeavingPod {
  pod: string;
  applicationID?: string;
  nodeID: string;
  evictAt?: number;
}

export interface Explanation {
  start?: { message: string; applicationID?: string };
  queueName: string;
  position?: number;
  waitingInQueue?: number;
  reasons: Reason[];
  fairShare?: { message: string }[];
}

export interface NodeStatus {
  state: string;
  cause?: string;
}

export interface NodeSummary extends NodeStatus {
  nodeID: string;
  capacity: Resources;
  used: Resources;
  schedulable: boolean;
  reserved: boolean;
}

export interface NodeAllocation {
  allocationKey: string;
  applicationId?: string;
  resource?: Resources;
  priority: string;
  allocationTags?: Tags;
  allocationTime?: number;
  placeholder?: boolean;
  preempted?: boolean;
}

export interface NodeVacancy {
  applicationId: string;
  resource: Resources;
  since: number;
}

export interface NodeDetail extends NodeStatus {
  nodeID: string;
  reservedFor?: string[];
  attributes?: Tags;
  labels?: Tags;
  taints?: { key: string; value?: string; effect: string }[];
  capacity?: Resources;
  allocated?: Resources;
  occupied?: Resources;
  allocations?: NodeAllocation[];
  foreignAllocations?: NodeAllocation[];
  vacancies?: NodeVacancy[];
}

export interface DeviceClaim {
  claim: string;
  share?: Tags;
  pods: { pod: string; applicationID?: string }[];
}

export interface Device {
  nodeID?: string;
  pool: string;
  name: string;
  description: string;
  state: string;
  attributes: Record<string, string | number | boolean>;
  capacity: Tags;
  taints: { key: string; effect: string }[];
  claims: DeviceClaim[];
}

export interface ConfigRefusal {
  source: string;
  reason: string;
}
