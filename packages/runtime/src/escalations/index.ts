export { assignIncident, runOfEscalation } from '../store/incidents.ts';
export * from './notifier.ts';
