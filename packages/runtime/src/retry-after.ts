/** The wait that a response asks for in `Retry-After`, which is seconds or a date. */
export function retryAfterMs(headers: Headers): number | undefined {
  const header = headers.get('retry-after') ?? '';
  const waitMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isFinite(waitMs) ? Math.max(0, Math.ceil(waitMs)) : undefined;
}
