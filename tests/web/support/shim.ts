import { once } from 'node:events';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';

const service = loadSync('messages/proto/si/v1/si.proto', { keepCase: true })['si.v1.Scheduler'] as ServiceDefinition;
const rmID = 'tests';
const extraConfig = { 'health.checkInterval': '1s' };

type Stream = grpc.ClientDuplexStream<object, object>;

/** A size with 4 GiB for each core. */
export const cores = (count: number) => ({
  resources: { vcore: { value: count * 1000 }, memory: { value: count * 4 * 2 ** 30 } },
});

export const gpus = (count: number, coreCount: number) => ({
  resources: { ...cores(coreCount).resources, 'nvidia.com/gpu': { value: count } },
});

function method(name: string) {
  const found = service[name];
  if (!found) throw new Error(`The protocol has no method ${name}`);
  return [found.path, found.requestSerialize, found.responseDeserialize] as const;
}

/** A resource manager that does as a test says. Extra fields are those of the protocol's messages. */
export class Shim {
  private readonly nodes: Stream;
  private readonly applications: Stream;
  private readonly allocations: Stream;

  static async register(address: string, config: string): Promise<Shim> {
    const client = new grpc.Client(address, grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
    await promisify((done: grpc.requestCallback<object>) => {
      client.makeUnaryRequest(...method('RegisterResourceManager'), { rmID, config, extraConfig }, done);
    })();
    return new Shim(client);
  }

  private constructor(client: grpc.Client) {
    // The streams end with an error when a test stops the server.
    const open = (name: string) =>
      client
        .makeBidiStreamRequest(...method(name))
        .on('error', () => client.close())
        .resume();
    this.nodes = open('UpdateNode');
    this.applications = open('UpdateApplication');
    this.allocations = open('UpdateAllocation');
  }

  async addNode(nodeID: string, size: number, extra = {}): Promise<void> {
    this.nodes.write({ rmID, nodes: [{ nodeID, action: 'CREATE', schedulableResource: cores(size), ...extra }] });
    await once(this.nodes, 'data');
  }

  async addApplication(applicationID: string, queueName: string, extra = {}): Promise<void> {
    this.applications.write({ rmID, new: [{ applicationID, queueName, ugi: { user: 'alice' }, ...extra }] });
    for (;;) {
      const [response] = (await once(this.applications, 'data')) as [object];
      if ('accepted' in response || 'rejected' in response) return;
    }
  }

  removeNode(nodeID: string): void {
    this.nodes.write({ rmID, nodes: [{ nodeID, action: 'DECOMISSION' }] });
  }

  removeApplication(applicationID: string): void {
    this.applications.write({ rmID, remove: [{ applicationID }] });
  }

  /** From now on, a pod that is preempted or has timed out ends at once. */
  confirmReleases(): void {
    this.allocations.on('data', ({ released = [] }: { released?: { terminationType?: number }[] }) => {
      const stoppedByRm = 1;
      const allocationsToRelease = released.filter(({ terminationType }) => terminationType !== stoppedByRm);
      if (allocationsToRelease.length > 0) this.allocations.write({ rmID, releases: { allocationsToRelease } });
    });
  }

  disconnect(): void {
    for (const stream of [this.nodes, this.applications, this.allocations]) stream.cancel();
  }

  /** With `nodeID`, the pod runs there already. */
  ask(applicationID: string, allocationKey: string, size: number, extra = {}): void {
    const allocation = { applicationID, allocationKey, resourcePerAlloc: cores(size), ...extra };
    this.allocations.write({ rmID, allocations: [allocation] });
  }

  release(applicationID: string, allocationKey: string, terminationType = 'STOPPED_BY_RM'): void {
    const release = { applicationID, allocationKey, terminationType };
    this.allocations.write({ rmID, releases: { allocationsToRelease: [release] } });
  }
}
