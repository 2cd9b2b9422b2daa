import { chance } from '../healing/chance.ts';
import type { KindName, Material } from './kinds.ts';
import { CITIES, FIRST_NAMES, MONTHS, PRODUCTS, REMARKS, SURNAMES } from './words.ts';

export interface Task {
  id: string;
  kind: KindName;
  material: Material;
  /** For the judge alone. */
  right: Record<string, string> | string[];
}

/** Gives the items in a seeded order, which is another on each call. */
type Shuffle = <Item>(items: Item[]) => Item[];
type Generate = (shuffle: Shuffle) => Pick<Task, 'material' | 'right'>;

const extraction: Generate = (shuffle) => {
  const [first, clerk] = shuffle(FIRST_NAMES);
  const name = `${first} ${shuffle(SURNAMES)[0]}`;
  const [city, depot] = shuffle(CITIES);
  const [product] = shuffle(PRODUCTS);
  const [material] = shuffle([
    `${name} from ${city} bought a ${product} and says that it arrived late.`,
    `The ${product} that we sold to ${name} is broken. Send a new one to their home in ${city}.`,
    `Call from ${city}: ${name} wants a refund for the ${product}. Taken by ${clerk}.`,
    `${clerk} at our shop sold a ${product} to ${name} of ${city}.`,
    `Our ${depot} depot sent a ${product} to ${name} in ${city}.`,
  ]);
  return { material, right: { name, city } };
};

const long: Generate = (shuffle) => {
  const names = shuffle(FIRST_NAMES).slice(0, shuffle([3, 4])[0]);
  const material = names.map((name) => {
    const remarks = shuffle(REMARKS).slice(0, 4).join(' ');
    return shuffle([`Hello, this is ${name}. ${remarks}`, `My name is ${name}. ${remarks}`])[0];
  });
  return { material, right: names };
};

const booking: Generate = (shuffle) => {
  const [city] = shuffle(CITIES);
  const [month] = shuffle(MONTHS);
  const [day] = shuffle(Array.from({ length: 28 }, (_, index) => index + 1));
  const [when] = shuffle([`${month} ${day}, 2027`, `${day} ${month} 2027`]);
  const [material] = shuffle([
    `I need a room in ${city} on ${when}.`,
    `On ${when} I have a meeting in ${city}, and need a hotel.`,
    `Please book ${city} for ${when}.`,
    `One night in ${city}, ${when}.`,
  ]);
  const date = new Date(Date.UTC(2027, MONTHS.indexOf(month), day)).toJSON().slice(0, 10);
  return { material, right: { city, date } };
};

const GENERATORS: Record<KindName, Generate> = { extraction, long, booking };

export type Sizes = Record<KindName, number>;

function shuffleFor(id: string): Shuffle {
  let draws = 0;
  return (items) =>
    items
      .map((item) => ({ item, draw: chance(id, draws++) }))
      .sort((a, b) => a.draw - b.draw)
      .map(({ item }) => item);
}

/** Kind by kind, so that a server has the examples in its cache. */
export function tasksOf(seed: string, sizes: Sizes): Task[] {
  return (Object.keys(sizes) as KindName[]).flatMap((kind) =>
    Array.from({ length: sizes[kind] }, (_, index) => {
      const id = `${seed}-${kind}-${index + 1}`;
      return { id, kind, ...GENERATORS[kind](shuffleFor(id)) };
    }),
  );
}
