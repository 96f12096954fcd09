/**
 * Node deadlocks at exit if a background compiler is just then waiting for a collection, which a
 * small heap makes likely. These leave none running, at some cost in peak speed.
 */
export const SURE_TO_EXIT = ['--no-concurrent-sparkplug', '--no-maglev', '--no-opt'];

/** A supervisor lives long and does little, so memory matters more than speed. */
export const SUPERVISOR_FLAGS = ['--optimize-for-size', '--liftoff-only', ...SURE_TO_EXIT];
