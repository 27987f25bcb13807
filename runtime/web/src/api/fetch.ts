import { currentToken } from './token';

/** The server has answered, with an error. Any other failure means that it is out of reach. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const patienceMs = 15_000;
/** A what-if may wait a minute for its turn, and take 30 s. */
const postPatienceMs = 100_000;

/** With a body, this posts it as JSON. */
async function request(url: string, signal: AbortSignal, body?: string): Promise<Response> {
  const token = currentToken();
  const response = await fetch(url, {
    method: body === undefined ? 'GET' : 'POST',
    body,
    headers: {
      ...(token ? { Authorization: `Bearer ${token}` } : {}),
      ...(body === undefined ? {} : { 'Content-Type': 'application/json' }),
    },
    cache: 'no-store',
    signal: AbortSignal.any([signal, AbortSignal.timeout(body === undefined ? patienceMs : postPatienceMs)]),
  });
  if (response.ok) return response;
  const { status } = response;
  const { message } = (await response.json().catch(() => ({}))) as { message?: string };
  // Troupe gives each of its errors a message, so a failure without one is a proxy's.
  if (status >= 500 && message === undefined) throw new Error(`A proxy answered ${status}.`);
  throw new Refusal(status, message ?? `The server answered ${status}.`);
}

export async function fetchJson<Answer>(url: string, signal: AbortSignal, body?: string): Promise<Answer> {
  return (await (await request(url, signal, body)).json()) as Answer;
}

export async function fetchText(url: string, signal: AbortSignal): Promise<string> {
  return (await request(url, signal)).text();
}

export const describeFailure = (error: unknown) =>
  error instanceof Refusal ? error.message : 'There is no answer from Troupe.';
