// How the simulated models hold a conversation. They go only by what they are sent: messages, results and files.
import type { Call, Reply } from '@reweave/simulator';

const ORDER = /A-\d+/;

const ask = (text: string, name: string, given: object): Reply => ({ text, calls: [{ name, arguments: given }] });
const fieldIn = (result: string, name: string): string | undefined =>
  new RegExp(`"${name}":\\s*"?([^",}]+)`).exec(result)?.[1];

export function answerSupport({ prompt, turns, results: [found = '', , refund = ''], files }: Call): Reply {
  const order = ORDER.exec(prompt)?.[0];
  if (!order) return { text: 'Could you tell me the number of your order?' };
  if (turns === 0) return ask('I will look up the order.', 'find_order', { order });
  const [photo, total] = [fieldIn(found, 'photo'), fieldIn(found, 'total')];
  if (!photo) return { text: `I cannot find the order ${order} among yours. Could you check its number?` };
  if (turns === 1) return ask('The order has a photo, which should show the damage.', 'view_photo', { photo });
  if (files.length === 0) return { text: 'I could not open your photo. Could you send it again?' };
  if (turns === 2) return ask('The photo shows a crack from the rim down.', 'refund', { order, amount: Number(total) });
  const refunded = fieldIn(refund, 'refunded');
  if (!refunded) return { text: `I am sorry: the refund on order ${order} did not go through.` };
  return { text: `I am sorry about the damage. We have refunded $${refunded} on order ${order}.` };
}

/** It reads every note, and quotes the sentences that share a long word with the question. */
export function answerResearch({ prompt, turns, results: [listing = '', ...notes] }: Call): Reply {
  if (turns === 0) return ask('I will see which notes there are.', 'list_directory', { path: '.' });
  const names = listing.match(/[\w-]+\.md/g) ?? [];
  if (turns === 1 && names.length > 0)
    return { calls: names.map((path) => ({ name: 'read_text_file', arguments: { path } })) };
  const words =
    /Question: (.*)/
      .exec(prompt)?.[1]
      ?.toLowerCase()
      .match(/\w{6,}/g) ?? [];
  const found = notes
    .map((note, place) => ({ source: names[place], text: note.replace(/^#.*/, '').trim() }))
    .filter(({ text }) => words.some((word) => text.toLowerCase().includes(word)));
  const answer = found.map(({ text }) => text).join(' ') || 'The notes do not say.';
  return { json: { answer, sources: found.map(({ source }) => source) } };
}

/** It can read a PDF whose text is not compressed. */
export function answerInvoicePdf({ files }: Call): Reply {
  const texts = [...(files[0]?.bytes.toString('latin1') ?? '').matchAll(/\(([^()]*)\) Tj/g)].map(
    ([, text = '']) => text,
  );
  const amounts = texts.filter((text) => /^\d+\.\d\d$/.test(text)).map(Number);
  const number = /INV-\d+/.exec(texts.join(' '))?.[0] ?? '';
  return { json: { number, lines: amounts.slice(0, -1), total: amounts.at(-1) ?? 0 } };
}

export function answerChat({ prompt, messages }: Call): Reply {
  const order = ORDER.exec(prompt)?.[0];
  const latest = messages.at(-1)?.text ?? '';
  if (!order) return { text: 'Which order is this about?' };
  if (latest.includes(order)) return { text: `Thank you. What would you like to know about ${order}?` };
  if (/when|where/i.test(latest)) return { text: `Order ${order} left today, and should be with you on Friday.` };
  return { text: `I have noted that on order ${order}.` };
}
