import { useEffect } from 'preact/hooks';
import { formatNumber } from '../format';
import { usePlace } from '../state/place';

/** Moves the URL's `parameter` through a list, and back into it if the list shrinks. */
export function Pager({ total, size, parameter = 'offset' }: { total: number; size: number; parameter?: string }) {
  const place = usePlace();
  const offset = place.offset(parameter);
  const lastPage = Math.max(0, Math.ceil(total / size) - 1) * size;
  useEffect(() => {
    if (offset > 0 && offset >= total) place.update({ [parameter]: lastPage || undefined });
  }, [place, parameter, offset, total, lastPage]);
  if (total <= size && offset === 0) return null;
  // A disabled button would drop the keyboard's focus.
  const step = (label: string, target: number, possible: boolean) => (
    <button aria-disabled={!possible} onClick={() => possible && place.update({ [parameter]: target || undefined })}>
      {label}
    </button>
  );
  return (
    <footer class="pager">
      <span>
        {formatNumber(offset + 1)}–{formatNumber(Math.min(total, offset + size))} of {formatNumber(total)}
      </span>
      {step('Previous', Math.max(0, offset - size), offset > 0)}
      {step('Next', offset + size, offset + size < total)}
    </footer>
  );
}
