export * from './breakers.ts';
export { CircuitBreaker, type CircuitBreakerOptions } from './circuit-breaker.ts';
export { openBreakers } from './open-breakers.ts';
export { CircuitBreakerRegistry } from './registry.ts';
