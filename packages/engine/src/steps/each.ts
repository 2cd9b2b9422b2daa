import type { Child } from '../core/events.ts';
import { childrenOf, descendantsOf, formerChildrenOf } from '../core/graph.ts';
import type { Instance } from '../core/instance.ts';
import { jobOf } from '../core/job.ts';
import type { RunState } from '../core/state.ts';
import type { ActionOf } from '../model/action.ts';
import { fingerprint } from '../model/fingerprint.ts';
import { ownerIdOf } from '../model/ids.ts';
import { type Json, stringifyJson } from '../model/json.ts';
import { isReversible } from '../model/method.ts';
import { standingEffects } from '../model/records/effect.ts';
import { quoteMessage } from '../model/words.ts';
import { openChildren, removeChildren } from './children.ts';
import { complete } from './gate.ts';
import { type StepKind, valueOrFail } from './kind.ts';

export function itemDigestOf(item: Json | undefined): string {
  return fingerprint(stringifyJson(item));
}

/**
 * For each item of a list, the place among `earlier` of the one that it continues: one with the same value, wherever
 * that stood, or else the one that stood where it does. Of several, it takes the first.
 */
function matchItems(items: Json[], earlier: { item?: string; index: number }[]): (number | undefined)[] {
  if (earlier.length === 0) return [];
  const digests = items.map(itemDigestOf);
  const byIndex = new Map(earlier.map(({ index }, place) => [index, place] as const).reverse());
  const matches = digests.map((digest, index) =>
    earlier[byIndex.get(index) ?? -1]?.item === digest ? byIndex.get(index) : undefined,
  );
  const taken = new Set(matches);
  const moved = new Map<string | undefined, number[]>();
  for (let place = earlier.length - 1; place >= 0; place -= 1) {
    const item = earlier[place]?.item;
    if (!moved.has(item)) moved.set(item, []);
    if (!taken.has(place)) moved.get(item)?.push(place);
  }
  for (const [index, digest] of digests.entries()) {
    matches[index] ??= moved.get(digest)?.pop();
    taken.add(matches[index]);
  }
  return matches.map((place, index) => place ?? (taken.has(byIndex.get(index)) ? undefined : byIndex.get(index)));
}

function itemsOf(state: RunState, node: Instance): Instance[] {
  return childrenOf(state, node).filter(({ origin }) => origin === 'item');
}

/** The digest of the instance's present item, if it is to have another and what it has done cannot all be undone. */
function displacedBy(state: RunState, item: Json, instance: Instance): string | undefined {
  const lasts = (one: Instance): boolean =>
    one.prior?.standsIn !== undefined || standingEffects(one).some(({ method }) => !isReversible(method));
  if (![instance, ...descendantsOf(state, instance)].some(lasts)) return undefined;
  const digest = itemDigestOf(instance.scope?.item);
  return digest === itemDigestOf(item) ? undefined : digest;
}

/**
 * An item continues one from before a correction, one that an earlier correction took out, or one of the run that is
 * being replayed. It keeps its id when it moves, so a new one whose own id is taken gets the next that is free.
 */
function childrenFor(state: RunState, node: Instance, items: Json[]): Child[] {
  const own = [...itemsOf(state, node), ...formerChildrenOf(state, node)];
  const priors = node.prior?.children ?? [];
  const places = matchItems(items, [
    ...own.map(({ scope, removed }) => ({
      item: itemDigestOf(scope?.item),
      index: removed ? -1 : (scope?.index ?? -1),
    })),
    ...priors.map(({ item, name }) => ({ item, index: Number(name) })),
  ]);
  const idAt = (index: number): string => `${node.spec.id}[${index}]`;
  let spare = items.length;
  return items.map((item, index) => {
    const place = places[index] ?? -1;
    let id = own[place]?.spec.id;
    if (id === undefined) for (id = idAt(index); state.nodes.has(id); spare += 1) id = idAt(spare);
    const prior = place - own.length;
    if (prior < 0) return { id, scope: { item, index }, displaces: own[place] && displacedBy(state, item, own[place]) };
    return { id, scope: { item, index }, prior, sharesPrior: priors[prior]?.item !== itemDigestOf(item) || undefined };
  });
}

export const EACH: StepKind<ActionOf<'each'>> = {
  begin(turn, node, action) {
    const { state } = turn;
    const items = valueOrFail(turn, node, turn.render.value(action.items, jobOf(state, node)));
    if (items === undefined) return;
    if (!Array.isArray(items)) {
      const message = `\`each\` needs a list, and ${quoteMessage(String(action.items))} gives ${quoteMessage(stringifyJson(items).slice(0, 80))}.`;
      const unfit = turn.render.reads(String(action.items)).map(({ path }) => path);
      const failure = { kind: 'INVALID_REQUEST', message, unbuildable: true, unfit, didNothing: true } as const;
      valueOrFail(turn, node, { failure });
      return;
    }
    const children = childrenFor(state, node, items);
    const wanted = new Set(children.map(({ id }) => id));
    removeChildren(
      turn,
      node,
      childrenOf(state, node).filter(({ spec }) => !wanted.has(ownerIdOf(spec.id))),
    );
    openChildren(turn, node, { children });
  },

  childrenSettled(turn, node) {
    const output: Json[] = [];
    for (const { scope, output: one = null } of itemsOf(turn.state, node)) output[scope?.index ?? 0] = one;
    complete(turn, node, { output });
  },
};
