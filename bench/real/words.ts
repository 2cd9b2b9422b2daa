const list = (text: string): string[] => text.split(', ');

export const FIRST_NAMES = list(
  'Anna, Ben, Clara, David, Elena, Felix, Grace, Hugo, Irene, Jonas, Karen, Leo, Maria, Noah, Olga, Peter, Rosa, Simon, Tina, Victor',
);
export const SURNAMES = list('Adams, Becker, Costa, Dunn, Evans, Fischer, Garcia, Holm, Ito, Jensen, Khan, Lopez');
export const CITIES = list(
  'Berlin, Paris, Madrid, Rome, Vienna, Prague, Lisbon, Oslo, Zurich, Milan, Munich, Warsaw, Brussels, Hamburg',
);
export const PRODUCTS = list('kettle, lamp, printer, bicycle, camera, sofa, blender, tent, guitar, mirror, toaster');
export const MONTHS = list(
  'January, February, March, April, May, June, July, August, September, October, November, December',
);

export const REMARKS = [
  'The parcel came two days late, and the box was wet on one side.',
  'I called your office twice last week, but nobody picked up the phone.',
  'The colour is much darker than it looked in the pictures on your site.',
  'I would like to know whether the price includes the cost of delivery.',
  'The driver left it at the back door without ringing the bell.',
  'There was no manual in the box, so I could not set it up.',
  'My card seems to have been charged twice for the same order.',
  'It worked well for a week, and then it began to make a loud noise.',
  'Please tell me how long it would take to get a new one.',
  'I have ordered from you for years, and have never had trouble before.',
  'One of the screws was missing, and another one was bent.',
  'I will be away next week, so please do not send anything until then.',
];
