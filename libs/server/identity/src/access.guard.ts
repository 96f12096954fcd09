import { CoveyError, type Route } from '@covey/contracts';
import { ROUTE_METADATA, type ActorRequest } from '@covey/server/platform';
import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Authenticator } from './authenticator';

/** Holds every handler to its route's `access`. One with no route is refused. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(private readonly authenticator: Authenticator) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const route = Reflect.getMetadata(ROUTE_METADATA, context.getHandler()) as Route | undefined;
    if (!route) return false;
    if (route.access === 'public') return true;

    const request = context.switchToHttp().getRequest<ActorRequest>();
    const actor = await this.authenticator.identify(request.raw);
    if (actor.kind === 'session' && route.access !== 'session') {
      throw new CoveyError('forbidden', 'A session’s token can only read that session.');
    }
    if (actor.kind === 'person' && route.access === 'admin' && !actor.admin) {
      throw new CoveyError('forbidden', 'Only an organization admin may do this.');
    }
    request.actor = actor;
    return true;
  }
}
