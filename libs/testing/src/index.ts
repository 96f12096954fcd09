export * from './repos';
export * from './real-agents/home';
export * from './real-agents/tool-calls';
export { type Echo, script, type Step } from './scripted-agent/script';
export * from './scripted-model/scripted-model';
