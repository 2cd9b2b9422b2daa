import type { Key, Listing, Slice } from './paging.ts';

type Shape<Row, Node> = Pick<Listing<Row, Node>, 'order' | 'oldestFirst' | 'view'>;

interface Table<Row, Where> {
  findMany(query: { where: Where; orderBy: Record<string, 'asc' | 'desc'>[]; take: number }): Promise<Row[]>;
  count(query: { where: Where }): Promise<number>;
}

/** `(a, b) > (x, y)`, written so that an index on `a` gives the range. */
function beyond([column = '', ...columns]: string[], [key, ...keys]: Key[], side: 'gt' | 'lt'): object {
  if (columns.length === 0) return { [column]: { [side]: key } };
  return { [column]: { [`${side}e`]: key }, OR: [{ [column]: { [side]: key } }, beyond(columns, keys, side)] };
}

/** The rows of one of Prisma's models. */
export function tableListing<Row, Where, Node>(
  table: Table<NoInfer<Row>, Where>,
  where: Where,
  shape: Shape<Row, Node>,
): Listing<Row, Node> {
  const columns = Object.keys(shape.order);
  const read = ({ above, below, direction, take }: Slice): Promise<Row[]> => {
    const AND = [where, above ? beyond(columns, above, 'gt') : {}, below ? beyond(columns, below, 'lt') : {}];
    return table.findMany({ where: { AND } as Where, orderBy: columns.map((name) => ({ [name]: direction })), take });
  };
  return { ...shape, read, count: () => table.count({ where }) };
}

function compare(left: Key[], right: Key[]): number {
  const place = left.findIndex((key, index) => key !== right[index]);
  return place < 0 ? 0 : (left[place] ?? 0) < (right[place] ?? 0) ? -1 : 1;
}

/** Rows that are groups, which have to be read whole before they can be put in order. */
export function groupListing<Row, Node>(rows: Row[], shape: Shape<Row, Node>): Listing<Row, Node> {
  const columns = Object.keys(shape.order) as (keyof Row)[];
  const read = async ({ above, below, direction, take }: Slice): Promise<Row[]> =>
    rows
      .map((row) => ({ row, keys: columns.map((column) => row[column] as Key) }))
      .filter(({ keys }) => (!above || compare(keys, above) > 0) && (!below || compare(keys, below) < 0))
      .sort((a, b) => compare(a.keys, b.keys) * (direction === 'asc' ? 1 : -1))
      .slice(0, take)
      .map(({ row }) => row);
  return { ...shape, read, count: async () => rows.length };
}
