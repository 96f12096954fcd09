import type * as z from 'zod';
import type { RouteName, ROUTES } from './routes';

type RouteOf<Name extends RouteName> = (typeof ROUTES)[Name];

type PathParams<Path extends string> = Path extends `${string}:${infer Param}/${infer Rest}`
  ? Record<Param, string> & PathParams<Rest>
  : Path extends `${string}:${infer Param}`
    ? Record<Param, string>
    : unknown;

type Fields<Name extends RouteName, Side extends 'input' | 'output'> =
  RouteOf<Name> extends { body: infer Body extends z.ZodType }
    ? Side extends 'input'
      ? z.input<Body>
      : z.output<Body>
    : RouteOf<Name> extends { query: infer Query extends z.ZodType }
      ? Side extends 'input'
        ? Partial<z.output<Query>>
        : z.output<Query>
      : unknown;

/** What a caller passes: the path's ids and the body's or query's fields, in one object. */
export type RouteInput<Name extends RouteName> = PathParams<RouteOf<Name>['path']> &
  Fields<Name, 'input'>;

/** The same, checked and with its defaults filled in. */
export type ParsedInput<Name extends RouteName> = PathParams<RouteOf<Name>['path']> &
  Fields<Name, 'output'>;

export type RouteOutput<Name extends RouteName> =
  RouteOf<Name> extends { response: infer Shape }
    ? Shape extends z.ZodType
      ? z.output<Shape>
      : Blob
    : void;
