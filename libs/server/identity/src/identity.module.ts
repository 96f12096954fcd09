import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { AccessGuard } from './access.guard';
import { AccountController } from './account.controller';
import { AuditService } from './audit.service';
import { Authenticator } from './authenticator';
import { OrganizationController } from './organization.controller';
import { ProfilesService } from './profiles.service';
import { ProjectsController } from './projects.controller';
import { ProjectsService } from './projects.service';
import { RulesService } from './rules.service';
import { SignInService } from './sign-in.service';
import { TeamsService } from './teams.service';
import { TokensService } from './tokens.service';
import { UsersService } from './users.service';

@Module({
  controllers: [AccountController, OrganizationController, ProjectsController],
  providers: [
    { provide: APP_GUARD, useClass: AccessGuard },
    AuditService,
    Authenticator,
    ProfilesService,
    ProjectsService,
    RulesService,
    SignInService,
    TeamsService,
    TokensService,
    UsersService,
  ],
  exports: [Authenticator, RulesService],
})
export class IdentityModule {}
