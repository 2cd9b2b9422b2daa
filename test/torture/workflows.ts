export const PEOPLE = ['Ada', 'Ben', 'Cy'];

export function workflowsFor(url: string) {
  const post = (verb: string) => ({ http: { method: 'POST', url: `${url}/${verb}/{{ runId }}/{{ nodeId }}` } });
  const unsafe = (...needs: string[]) => ({ ...post('do'), needs });
  const safe = (...needs: string[]) => ({ ...unsafe(...needs), idempotent: true });
  const undoable = (...needs: string[]) => ({ ...unsafe(...needs), undo: post('undo') });
  return {
    report: { nodes: { fetch: safe(), left: safe('fetch'), right: safe('fetch'), publish: safe('left', 'right') } },
    order: {
      nodes: {
        quote: safe(),
        reserve: undoable('quote'),
        insure: undoable('reserve'),
        pack: undoable('reserve'),
        charge: unsafe('insure', 'pack'),
        ship: { ...unsafe('charge'), pivot: true },
        mail: undoable('ship'),
      },
    },
    refund: { nodes: { hold: undoable(), pay: { ...unsafe('hold'), approve: true }, tell: safe('pay') } },
    mailing: {
      nodes: {
        list: safe(),
        send: {
          needs: 'list',
          each: '{{ vars.people }}',
          concurrency: 2,
          nodes: { draft: safe(), post: undoable('draft') },
        },
        poll: { ...safe('send'), repeat: { until: 'round == 2', max: 2, every: '100ms' } },
        warn: { ...unsafe('send', 'poll'), if: 'needs.send.size == 0' },
      },
      vars: { people: PEOPLE },
    },
    invoice: {
      nodes: {
        bill: undoable(),
        grace: { needs: 'bill', sleep: '200ms' },
        paid: { needs: 'grace', wait: { event: 'paid', key: '{{ runId }}' } },
        thank: undoable('paid'),
      },
    },
  };
}
