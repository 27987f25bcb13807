import { Fragment } from 'preact';
import type { Resources } from '../api/types';
import { formatResources } from '../resources';

/** Wraps between the amounts, and not within one. */
export function Amounts({ of }: { of: Resources }) {
  const parts = formatResources(of).split(/(?<= ·) /);
  return (
    <>
      {parts.map((part, index) => (
        <Fragment key={index}>
          {index > 0 && ' '}
          <span class="amount">{part}</span>
        </Fragment>
      ))}
    </>
  );
}
