/**
 * Whether it is a date in ISO 8601 of a day that exists, alone or before a `T`. `Date.parse` takes 31 February for a day
 * in March. It is here, where there is no `Date`, so that the command can check its options before it loads the runtime.
 */
export function startsWithIsoDay(text: string): boolean {
  const [year = 0, month = 0, day = 0] = /^(\d{4})-(\d\d)-(\d\d)(?:T|$)/.exec(text)?.slice(1).map(Number) ?? [];
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, isLeap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  return day >= 1 && day <= days;
}
