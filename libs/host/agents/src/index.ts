export { provideAdapters } from './catalogue/adapters';
export type { AgentEntry, Places } from './catalogue/agent-entry';
export { findAgent, listAgents } from './catalogue/catalogue';
export { addAgent, type CustomAgent, removeAgent } from './catalogue/custom-agents';
export { diagnoseAgents, type Diagnosis } from './catalogue/diagnose';
export { installPackage } from './catalogue/packages';
export { AgentDriver } from './driver/agent-driver';
export type { DriverOptions, Prompt, TurnResult } from './driver/options';
