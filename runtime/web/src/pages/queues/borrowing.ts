import type { Queue, Resources } from '../../api/types';

/** A leaf also borrows all that it has no guarantee for. A parent may leave the guarantees to its children. */
export function borrowedBy({ leaf, borrowed, unguaranteed }: Queue): Resources {
  return leaf ? { ...unguaranteed, ...borrowed } : borrowed;
}
