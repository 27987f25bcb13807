import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { startTroupe } from './troupe';

interface Kubeconfig {
  clusters: [{ cluster: { server: string; 'certificate-authority': string } }];
  users: [{ user: { token: string } }];
}

export const yunikorn = 'yunikorn.apache.org/';

/** Calls the control plane that `./dev test-web` has started. The tests delete all nodes, so no other will do. */
async function call(method: string, path: string, body?: object): Promise<unknown> {
  const file = process.env.KUBECONFIG ?? '';
  assert.match(file, /troupe-control-plane-/, 'run these tests with ./dev test-web');
  const { clusters, users } = JSON.parse(readFileSync(file, 'utf8')) as Kubeconfig;
  const sent = request(`${clusters[0].cluster.server}/api/v1/${path}`, {
    method,
    ca: readFileSync(clusters[0].cluster['certificate-authority']),
    headers: {
      Authorization: `Bearer ${users[0].user.token}`,
      'Content-Type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    },
  }).end(body && JSON.stringify(body));
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  const answer = await text(response);
  assert.ok((response.statusCode ?? 500) < 300, answer);
  return JSON.parse(answer);
}

let namespaces = 0;

/** `troupe kube`, with these queues and a namespace of its own. */
export async function kubernetesCluster(queues: string, flags: string[] = []) {
  const namespace = `team-${++namespaces}`;
  const pods = `namespaces/${namespace}/pods`;
  await call('POST', 'namespaces', { metadata: { name: namespace } });
  await call('POST', `namespaces/${namespace}/configmaps`, {
    metadata: { name: 'yunikorn-configs' },
    data: { 'queues.yaml': `partitions: [{name: default, queues: [{name: root, submitacl: "*", queues: ${queues}}]}]` },
  });
  const troupe = await startTroupe('kube', { flags: ['--namespace', namespace, ...flags] });
  return {
    http: troupe.http,
    namespace,
    async stop() {
      await troupe.stop();
      await call('DELETE', `${pods}?gracePeriodSeconds=0`);
      await call('DELETE', 'nodes');
    },
    addNode(name: string, cpu: number, spec = {}) {
      const allocatable = { cpu: String(cpu), memory: '16Gi', pods: '110' };
      return call('POST', 'nodes', { metadata: { name }, spec, status: { capacity: allocatable, allocatable } });
    },
    addPod(name: string, cpu: number, annotations: Record<string, string>, spec = {}) {
      const containers = [{ name: 'main', image: 'none', resources: { requests: { cpu: String(cpu) } } }];
      return call('POST', pods, {
        metadata: { name, annotations },
        spec: { schedulerName: 'yunikorn', restartPolicy: 'Never', containers, ...spec },
      });
    },
    finishPod: (name: string) =>
      call('PATCH', `${pods}/${name}`, { metadata: { annotations: { 'troupe.test/exit': 'Succeeded' } } }),
  };
}
