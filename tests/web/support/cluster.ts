import { cores, Shim } from './shim';
import { startTroupe } from './troupe';

const config = `
partitions:
  - name: default
    queues:
      - name: root
        submitacl: "*"
        queues:
          - name: research
            queues:
              - {name: vision, resources: {guaranteed: {vcore: 4}}}
              - {name: speech}
          - {name: sandbox, resources: {max: {vcore: 3}}}
  - name: edge
    queues: [{name: root, submitacl: "*", queues: [{name: shops}]}]
`;

/** A server with queues, and nothing else. */
export async function emptyCluster(address?: string) {
  const troupe = await startTroupe('serve', { address });
  return { ...troupe, shim: await Shim.register(troupe.grpc, config) };
}

/** The same, with other queues below the root. */
export async function clusterWith(queues: string, flags?: string[]) {
  const troupe = await startTroupe('serve', { flags });
  const partitions = `partitions: [{name: default, queues: [{name: root, submitacl: "*", queues: ${queues}}]}]`;
  return { ...troupe, shim: await Shim.register(troupe.grpc, partitions) };
}

/** 10 of 24 cores are in use: `train` borrows, `greedy` is over its quota, `huge` and a gang's chief fit nowhere. */
export async function busyCluster() {
  const cluster = await emptyCluster();
  const { shim } = cluster;
  await shim.addNode('n1', 8, { attributes: { 'si/rackname': 'rack-7' } });
  await shim.addNode('n2', 8);
  await shim.addNode('n3', 8, { action: 'CREATE_DRAIN' });
  await shim.addApplication('train', 'root.research.vision');
  await shim.addApplication('greedy', 'root.sandbox', { ugi: { user: 'bob' } });
  await shim.addApplication('huge', 'root.research.speech');
  await shim.addApplication('gang', 'root.research.speech', { placeholderAsk: cores(22) });
  await shim.addApplication('stray', 'root.nowhere');
  for (const key of ['train-1', 'train-2', 'train-3']) shim.ask('train', key, 2, { nodeID: 'n1' });
  shim.ask('greedy', 'greedy-1', 2, { nodeID: 'n2' });
  shim.ask('greedy', 'greedy-2', 2);
  shim.ask('huge', 'huge-1', 64);
  for (const key of ['ph-1', 'ph-2']) {
    shim.ask('gang', key, 1, { nodeID: 'n2', placeholder: true, taskGroupName: 'workers' });
  }
  shim.ask('gang', 'ph-3', 20, { placeholder: true, taskGroupName: 'chief' });
  return cluster;
}
