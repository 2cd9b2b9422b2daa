/** Splits `provider/model` at its first slash. A model's own name may hold more, and a bare name stands for both. */
export function splitModelId(id: string): { provider: string; name: string } {
  const slash = id.indexOf('/');
  return { provider: slash < 0 ? id : id.slice(0, slash), name: id.slice(slash + 1) };
}
