import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A reverse proxy that answers 502, as nginx does, once its server has gone. */
export async function startProxy(upstream: string) {
  const proxy = createServer((incoming, outgoing) => {
    request(`http://${upstream}${incoming.url ?? ''}`, { agent: false }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    })
      .on('error', () => outgoing.writeHead(502).end('<h1>Bad Gateway</h1>'))
      .end();
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  return {
    http: `127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    close() {
      proxy.close().closeAllConnections();
    },
  };
}
