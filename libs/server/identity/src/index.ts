export * from './audit';
export { Authenticator } from './authenticator';
export * from './identity.module';
export { findProfile } from './profiles.service';
export { projectOfFolder } from './projects.service';
export * from './recovery';
export { addProjectRule, rulesOf, RulesService } from './rules.service';
export { membershipIn } from './team-access';
export { DAY_MS, HOUR_MS, issueToken, redeemToken } from './tokens';
