// All that a link should carry is in the URL's fragment: `#/page?name=value`.

import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { type Query, withQuery } from '../api/urls';

export class Place {
  readonly page: string;
  private readonly query: URLSearchParams;

  constructor(fragment: string) {
    const [, page = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(fragment) ?? [];
    this.page = page;
    this.query = new URLSearchParams(query);
  }

  get(name: string): string {
    return this.query.get(name) ?? '';
  }

  /** Where a paged list starts. */
  offset(name = 'offset'): number {
    return /^\d{1,9}$/.test(this.get(name)) ? Number(this.get(name)) : 0;
  }

  /** A link to a page of the same partition. */
  link(page: string, query: Query = {}): string {
    return withQuery(`#/${page}`, { partition: this.get('partition'), ...query });
  }

  /** Changes this page's parameters, without a new entry in the browser's history. */
  update(changes: Query): void {
    location.replace(this.link(this.page, { ...Object.fromEntries(this.query), ...changes }));
  }
}

export const CurrentPlace = createContext(new Place(''));

export const usePlace = () => useContext(CurrentPlace);

export function useAddressBar(): Place {
  const [place, setPlace] = useState(() => new Place(location.hash));
  useEffect(() => {
    const follow = () => setPlace(new Place(location.hash));
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return place;
}
