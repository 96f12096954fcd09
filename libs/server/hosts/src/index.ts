export * from './host-calls';
export * from './host-hooks';
export * from './hosts.module';
export { chooseHost } from './hosts.service';
export * from './link.gateway';
export * from './presence';
