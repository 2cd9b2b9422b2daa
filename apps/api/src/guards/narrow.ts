import { ReweaveError } from '@reweave/engine';
import type { Catalog } from '@reweave/runtime';
import type { TopicFeed } from '../live/feed.ts';
import type { Feeds } from '../live/feeds.ts';
import { type ById, batched } from '../loaders/batch.ts';
import { readIncidents } from '../loaders/incidents.ts';
import type { Loaders } from '../loaders/index.ts';
import type { Owned, WorkflowScope } from '../scope.ts';
import type { TenantServices } from '../tenant.ts';

export interface Sources {
  catalog: Catalog;
  loaders: Loaders;
  feeds: { [Topic in keyof Feeds]: Pick<Feeds[Topic], 'follow'> };
}

function narrowCatalog(catalog: Catalog, scope: WorkflowScope): Catalog {
  const list: Catalog['list'] = () => catalog.list().filter(({ name }) => scope.has(name));
  const get: Catalog['get'] = (name) => {
    scope.require(name);
    // The catalog's own refusal would suggest other workflows.
    if (list().some((entry) => entry.name === name)) return catalog.get(name);
    throw new ReweaveError('NOT_FOUND', `There is no workflow "${name}".`);
  };
  return { ...catalog, list, get };
}

/** The loaders of a run's parts stay as they are: they take the id of a run that one of these has given. */
function narrowLoaders({ loaders, runtime }: TenantServices, scope: WorkflowScope): Loaders {
  const own = <Value extends Owned>(loader: ById<Value>): ById<Value> => ({
    load: (id) => loader.load(id).then((value) => (value && scope.holds(value) ? value : undefined)),
  });
  return {
    ...loaders,
    run: own(loaders.run),
    mutation: own(loaders.mutation),
    escalation: own(loaders.escalation),
    deadLetter: own(loaders.deadLetter),
    replay: own(loaders.replay),
    incident: batched((ids) => readIncidents(runtime.store, ids, scope.workflows)),
  };
}

function narrowFeeds(feeds: Feeds, scope: WorkflowScope): Sources['feeds'] {
  const own = (feed: TopicFeed<Owned>): Pick<TopicFeed<Owned>, 'follow'> => ({
    follow: (onOverflow, only) => feed.follow(onOverflow, only, (value) => scope.holds(value)),
  });
  return Object.fromEntries(Object.entries(feeds).map(([topic, feed]) => [topic, own(feed)])) as Sources['feeds'];
}

/** What resolvers read from, as if there were no workflows but those of the scope. */
export function narrow(catalog: Catalog, tenant: TenantServices, scope: WorkflowScope): Sources {
  if (!scope.workflows) return { catalog, loaders: tenant.loaders, feeds: tenant.feeds };
  return {
    catalog: narrowCatalog(catalog, scope),
    loaders: narrowLoaders(tenant, scope),
    feeds: narrowFeeds(tenant.feeds, scope),
  };
}
