import { useEffect } from 'preact/hooks';
import { formatNumber } from '../format';
import { usePlace } from '../state/place';

interface Props {
  total: number;
  /** Whether the list goes on beyond `total`. */
  more?: boolean;
  size: number;
  parameter?: string;
}

/** A disabled button would drop the keyboard's focus. */
export function Step({ label, possible, onStep }: { label: string; possible: boolean; onStep: () => void }) {
  return (
    <button aria-disabled={!possible} onClick={() => possible && onStep()}>
      {label}
    </button>
  );
}

/** Moves the URL's `parameter` through a list, and back into it if the list shrinks. */
export function Pager({ total, more, size, parameter = 'offset' }: Props) {
  const place = usePlace();
  const offset = place.offset(parameter);
  const lastPage = Math.max(0, Math.ceil(total / size) - 1) * size;
  useEffect(() => {
    if (offset > 0 && offset >= total) place.update({ [parameter]: lastPage || undefined });
  }, [place, parameter, offset, total, lastPage]);
  if (total <= size && offset === 0) return null;
  const step = (label: string, target: number, possible: boolean) => (
    <Step label={label} possible={possible} onStep={() => place.update({ [parameter]: target || undefined })} />
  );
  return (
    <footer class="pager">
      <span>
        {formatNumber(offset + 1)}–{formatNumber(Math.min(total, offset + size))} of {more && 'over '}
        {formatNumber(total)}
      </span>
      {step('Previous', Math.max(0, offset - size), offset > 0)}
      {step('Next', offset + size, offset + size < total)}
    </footer>
  );
}
