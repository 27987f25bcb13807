import type { Question } from '../../api/what_if_types';

/** What the form holds, as it was typed. */
export interface Draft {
  config: string;
  drain: string[];
  addNodes: { count: string; like: string }[];
  manifest: string;
  namespace: string;
  user: string;
  within: string;
}

export const emptyDraft: Draft = {
  config: '',
  drain: [],
  addNodes: [],
  manifest: '',
  namespace: '',
  user: '',
  within: '',
};

/** Of the request's body. */
export const maxQuestionMiB = 8;

/** Leaves out what is blank, so that the scheduler's defaults apply. */
export function questionOf(draft: Draft, partition: string): Question {
  const word = (text: string) => text.trim() || undefined;
  return {
    partition,
    config: word(draft.config) && draft.config,
    drain: draft.drain.map((node) => node.trim()),
    addNodes: draft.addNodes.map(({ count, like }) => ({ count: Number(count), like: like.trim() })),
    ...(word(draft.manifest) && { submit: [draft.manifest], namespace: word(draft.namespace), user: word(draft.user) }),
    within: word(draft.within),
  };
}
