export const FEEDBACK = 'Setup took five minutes and it has not failed once. The invoices could be clearer.';

export const UNBALANCED_INVOICE = 'Hosting 120.00\nSupport 45.00\nStorage 18.50\nTotal 193.50';

/** One in each hundred does not add up. */
export const INVOICES = Array.from({ length: 500 }, (_, index) => {
  const total = 145 + index + (index % 100 === 37 ? 10 : 0);
  return `Hosting ${100 + index}.00\nSupport 45.00\nTotal ${total}.00`;
});

export const TICKETS = [
  'I was charged twice for March.',
  'The export stops at 10,000 rows.',
  'I cannot sign in since I changed my password.',
  'Could you add our VAT number to the invoice?',
  'Webhooks arrive about a minute late.',
  'How do I move my account to another address?',
  'The dashboard is blank in Safari.',
];

export const CONVERSIONS = [
  { amount: 1200, currency: 'EUR' },
  { amount: 89.5, currency: 'GBP' },
  { amount: 430, currency: 'JPY' },
];

export const CHANGES = [
  'feat: invoices can be sent as PDF',
  'feat: reports can be scheduled',
  'feat: search matches order numbers',
  'feat: members can be invited in bulk',
  'fix: exports keep their column order',
  'fix: dates follow the chosen time zone',
  'fix: long names no longer overlap the menu',
  'fix: a cancelled upload leaves no file behind',
  'fix: totals round to the nearest cent',
  'fix: reminders are sent only once',
];

export const CHAT = ['Hello. My order is A-2001.', 'When will it arrive?', 'Please leave it with a neighbour.'];

export const DELIVERIES = [
  'Please send it to 12 Harbour Road, Cork, Ireland.',
  'Ship this to 5 Lindenweg, Bonn, Germany.',
  'It should go to 8 Rue des Lilas, Lyon, France.',
  'Deliver to 30 Rua do Sol, Porto, Portugal.',
];
