import { createContext, type ReactNode, use } from 'react';
import { SimulatedBadge } from './badge.tsx';

/** The names of the providers that a simulator answers for. */
export const SimulatedContext = createContext<readonly string[]>([]);

/** Tells whether a `provider/model` is simulated. */
export function useIsSimulated(): (model: string) => boolean {
  const providers = use(SimulatedContext);
  return (model) => providers.some((provider) => model.startsWith(`${provider}/`));
}

export function ModelName({ model }: { model: string }): ReactNode {
  return (
    <span className="wrap-anywhere inline-flex flex-wrap items-center gap-x-1.5">
      {model}
      {useIsSimulated()(model) && <SimulatedBadge />}
    </span>
  );
}
