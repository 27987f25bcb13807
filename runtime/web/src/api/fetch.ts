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

export async function fetchJson<Answer>(url: string, signal: AbortSignal): Promise<Answer> {
  const token = currentToken();
  const response = await fetch(url, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    cache: 'no-store',
    signal: AbortSignal.any([signal, AbortSignal.timeout(patienceMs)]),
  });
  if (response.ok) return (await response.json()) as Answer;
  const { status } = response;
  const { message } = (await response.json().catch(() => ({}))) as { message?: string };
  // Troupe gives each of its errors a message, so a failure without one is a proxy's.
  if (status >= 500 && message === undefined) throw new Error(`A proxy answered ${status}.`);
  throw new Refusal(status, message ?? `The server answered ${status}.`);
}
