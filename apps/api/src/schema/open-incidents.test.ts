import { test } from 'vitest';
import { expectAuditAndIncidentSearch } from '../testing/audit-filters.ts';
import { expectIncidentPages, GATED } from '../testing/incident-pages.ts';
import { served } from '../testing/served.ts';

test('open incidents are filtered, paged and searched, and so is the audit trail of their decisions', async () => {
  const api = await served({ files: GATED });
  await expectIncidentPages(api);
  await expectAuditAndIncidentSearch(api);
});
