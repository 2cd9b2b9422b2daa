import { sum } from '../../../lib/collections.ts';

export interface TimeInterval {
  from: number;
  to: number;
}

export interface Scale {
  /** Where a time falls, from 0 to 1. */
  place(at: number): number;
  /** The idle stretches that are drawn short. */
  folds: TimeInterval[];
  /** Times to label, far enough apart to read. */
  ticks: number[];
}

/** Each fold is as wide as this share of the time that is drawn to scale. */
const FOLD_SHARE = 0.08;
const SHORTEST_FOLD_MS = 500;
const MOST_FOLDS = 5;
const TICK_GAP = 0.12;

function gapsIn(spans: readonly TimeInterval[], whole: TimeInterval): TimeInterval[] {
  const gaps: TimeInterval[] = [];
  let reached = whole.from;
  for (const { from, to } of [...spans.toSorted((a, b) => a.from - b.from), { from: whole.to, to: whole.to }]) {
    if (from > reached) gaps.push({ from: reached, to: from });
    reached = Math.max(reached, to);
  }
  return gaps;
}

const lengthOf = ({ from, to }: TimeInterval): number => to - from;
const total = (spans: TimeInterval[]): number => sum(spans, lengthOf);

/** A time axis on which long stretches with no attempt in flight, such as a wait for a person, take little room. */
export function scaleOf(spans: readonly TimeInterval[], whole: TimeInterval): Scale {
  const gaps = gapsIn(spans, whole);
  const busyMs = lengthOf(whole) - total(gaps);
  const folds = gaps
    .filter((gap) => lengthOf(gap) > Math.max(SHORTEST_FOLD_MS, busyMs / 2))
    .sort((a, b) => lengthOf(b) - lengthOf(a))
    .slice(0, MOST_FOLDS)
    .sort((a, b) => a.from - b.from);
  const drawnMs = Math.max(lengthOf(whole) - total(folds), 1);
  const foldMs = drawnMs * FOLD_SHARE;
  const place = (at: number): number => {
    const savedMs = sum(
      folds,
      (fold) => Math.min(Math.max((at - fold.from) / lengthOf(fold), 0), 1) * (lengthOf(fold) - foldMs),
    );
    return (at - whole.from - savedMs) / (drawnMs + folds.length * foldMs);
  };
  return { place, folds, ticks: ticksOf(whole, folds, drawnMs, place) };
}

function ticksOf(whole: TimeInterval, folds: TimeInterval[], drawnMs: number, place: Scale['place']): number[] {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(drawnMs / 6, 1)));
  const stepMs = ([1, 2, 5].find((factor) => factor * magnitude >= drawnMs / 6) ?? 10) * magnitude;
  const ticks: number[] = [];
  for (const { from, to } of gapsIn(folds, whole)) {
    for (let at = from; at < to; at += stepMs) {
      const roomy = place(to) - place(at) >= TICK_GAP / 2 && place(at) - place(ticks.at(-1) ?? -Infinity) >= TICK_GAP;
      if (roomy) ticks.push(at);
    }
  }
  return ticks;
}
