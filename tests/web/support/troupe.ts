import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** What each command prints once it serves. */
const banners = {
  serve: /serving gRPC on (?<grpc>\S+) and HTTP on (?<http>\S+)/,
  kube: /serving HTTP on (?<http>\S+)/,
  demo: /http:\/\/(?<http>[\d.]+:\d+)/,
};

/** Starts the real program on loopback, and waits until it serves. */
export async function startTroupe(
  command: keyof typeof banners,
  { address = '127.0.0.1:0', flags = [] as string[] } = {},
) {
  const addresses = ['--http', address, ...(command === 'kube' ? [] : ['--grpc', '127.0.0.1:0'])];
  const child = spawn(process.env.TROUPE ?? 'build/troupe', [
    command,
    ...addresses,
    '--completing-timeout',
    '100ms',
    ...flags,
  ]);
  const kill = () => child.kill();
  process.once('exit', kill);
  const closed = once(child, 'close');
  const stop = async () => {
    process.off('exit', kill);
    kill();
    await closed;
  };
  const { http = '', grpc = '' } = await new Promise<Record<string, string>>((resolve, reject) => {
    let log = '';
    const read = (line: string) => {
      log += `${line}\n`;
      const served = banners[command].exec(line)?.groups;
      if (served) resolve(served);
    };
    for (const output of [child.stdout, child.stderr]) createInterface(output).on('line', read);
    closed.then(() => reject(new Error(`Troupe ended before it served:\n${log}`)), reject);
  });
  return { http, grpc, stop };
}
