import { createContext } from 'preact';
import { type Dispatch, type StateUpdater, useContext, useLayoutEffect, useState } from 'preact/hooks';

export const KeptValues = createContext(new Map<string, unknown>());

/** State that is too large for the URL, but should still be there after a visit to another view. */
export function useKept<Value>(key: string, initial: Value): [Value, Dispatch<StateUpdater<Value>>] {
  const kept = useContext(KeptValues);
  const [value, setValue] = useState(kept.has(key) ? (kept.get(key) as Value) : initial);
  useLayoutEffect(() => void kept.set(key, value), [kept, key, value]);
  return [value, setValue];
}
