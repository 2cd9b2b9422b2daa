// An instance's id is its path: `send[3]` is an item or a round, `review[1]/draft` a node inside one, and `send[3]:2`
// a helper that a repair added. `agent[2]` is a turn, and `agent[2]/refund~2` its second call of that tool. An author's
// names hold none of these signs.

/** The instance that a helper works for, through any other helpers. Any other id is its own. */
export function ownerIdOf(id: string): string {
  const colon = id.indexOf(':');
  return colon < 0 ? id : id.slice(0, colon);
}

/** The path of the node as written, which all of its items, rounds and helpers share. */
export function definitionIdOf(id: string): string {
  return ownerIdOf(id).replace(/\[\d+\]|~\d+/g, '');
}

/** What the nodes beside it call it. */
export function localNameOf(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}
