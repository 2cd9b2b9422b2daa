import { groupBy } from '../../lib/collections.ts';
import { foldTitle } from './fold-title.ts';
import { type Vertex, wavesOf } from './waves.ts';

/** One node, or a fold of several. Its needs are other boxes. */
export interface Box<T> extends Vertex {
  title: string;
  members: T[];
  /** How many waves it spans. */
  waves: number;
}

/** A small graph is worth seeing whole. In a large one, narrow rows keep the edges apart. */
const WIDEST_ROW = { small: 6, large: 3 };
const LARGEST_SMALL_GRAPH = 30;
/** A deeper graph cannot be read on one screen, so it folds into bands of waves. */
const MOST_ROWS = 16;
const BANDS = 6;
/** How many nodes of a folded row, or of a banded graph, are drawn by themselves because they stand out. */
const MOST_STANDING_OUT = 3;

/** What numbered siblings share: `fetch` for `fetch_12`, and `mAdd` for `mAdd_ID0007`. */
function stemOf(id: string): string {
  return id.replace(/[_.:-]*(ID)?\d.*$/, '') || id;
}

function standingOut<T>(nodes: readonly T[], weightOf: (node: T) => number): T[] {
  return nodes
    .filter((node) => weightOf(node) > 0)
    .sort((a, b) => weightOf(b) - weightOf(a))
    .slice(0, MOST_STANDING_OUT);
}

function splitWave<T extends Vertex>(wave: T[], widest: number, weightOf: (node: T) => number): T[][] {
  if (wave.length <= widest) return wave.map((node) => [node]);
  const apart = standingOut(wave, weightOf);
  const rest = wave.filter((node) => !apart.includes(node));
  const families = [...groupBy(rest, ({ id }) => stemOf(id)).values()];
  return [...apart.map((node) => [node]), ...(families.length <= widest ? families : [rest])];
}

/** Runs of at most `size` waves, cut so that each of the waves in `alone` is a run by itself. */
function bandsOf<T>(waves: T[][], size: number, alone: Set<number | undefined>): T[][][] {
  const bands: T[][][] = [];
  for (const [index, wave] of waves.entries()) {
    if (index % size === 0 || alone.has(index) || alone.has(index - 1)) bands.push([]);
    bands.at(-1)?.push(wave);
  }
  return bands;
}

/**
 * Makes any graph small enough to read: a wide wave folds by name, and a deep graph into bands of waves. The nodes with
 * the highest weights above 0 stay out of the folds. A band is one box, as its parts could need each other in a cycle.
 */
export function fold<T extends Vertex>(
  nodes: readonly T[],
  weightOf: (node: T) => number = () => 0,
  mostRows = MOST_ROWS,
): Box<T>[] {
  const waveOf = wavesOf(nodes);
  const waves = [...groupBy(nodes, ({ id }) => waveOf.get(id) ?? 0)].sort(([a], [b]) => a - b).map(([, wave]) => wave);
  const widest = nodes.length > LARGEST_SMALL_GRAPH ? WIDEST_ROW.large : WIDEST_ROW.small;
  const alone = new Set(standingOut(nodes, weightOf).map(({ id }) => waveOf.get(id)));
  const boxes = bandsOf(waves, waves.length > mostRows ? Math.ceil(waves.length / BANDS) : 1, alone).flatMap((band) =>
    (band.length > 1 ? [band.flat()] : splitWave(band.flat(), widest, weightOf)).map((members) => {
      const ids = members.map(({ id }) => id);
      // No node's id holds a space.
      return { id: `${ids.length > 1 ? 'fold ' : ''}${ids[0]}`, title: foldTitle(ids), members, waves: band.length };
    }),
  );
  const boxOf = new Map(boxes.flatMap((box) => box.members.map(({ id }) => [id, box.id])));
  return boxes.map((box) => {
    const needs = new Set(box.members.flatMap((member) => member.needs.map((need) => boxOf.get(need) ?? box.id)));
    needs.delete(box.id);
    return { ...box, needs: [...needs] };
  });
}
