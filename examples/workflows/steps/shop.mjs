import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const ORDERS = [
  { order: 'A-2001', customer: 'C-7', item: 'Stoneware vase', total: 140, photo: 'vase.png' },
  { order: 'A-2002', customer: 'C-8', item: 'Bud vase', total: 24, photo: 'vase.png' },
];

export function findOrder({ with: { order, customer } }) {
  const found = ORDERS.find((each) => each.order === order && each.customer === customer);
  if (!found) throw Object.assign(new Error(`This customer has no order ${order}.`), { retryable: false });
  return found;
}

const pathOf = ({ input, runId, with: { order } }) =>
  join(input.folder ?? tmpdir(), `refund-${runId}-${encodeURIComponent(order)}.json`);

export async function refund(context) {
  const { order, total } = findOrder(context);
  const { amount } = context.with;
  if (amount > total) throw Object.assign(new Error(`The order came to only $${total}.`), { retryable: false });
  await writeFile(pathOf(context), JSON.stringify({ order, amount }));
  return { order, refunded: amount };
}

export async function withdraw(context) {
  await rm(pathOf(context), { force: true });
}
