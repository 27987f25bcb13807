/** The names without their domains, unless that would make two alike. */
export function hostNames(names: string[]): string[] {
  const hosts = names.map((name) => name.replace(/(?<=.)\.[a-z].*/is, ''));
  return new Set(hosts).size === names.length ? hosts : names;
}

/** Keeps the end of a name that is too long, as the nodes of one pool differ there. */
export function shortened(name: string, fits: (text: string) => boolean): string {
  if (fits(name)) return name;
  let kept = Math.min(name.length, 24);
  while (kept > 1 && !fits(`…${name.slice(-kept)}`)) kept--;
  return `…${name.slice(-kept)}`;
}
