import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { now } from '../format';

/** While the page is paused, the time that it shows. Everything loads once for each such time. */
export const PausedAt = createContext<number | undefined>(undefined);

/** The present, which stands still during a pause. */
export const useNow = () => useContext(PausedAt) ?? now();
