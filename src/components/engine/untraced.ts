/**
 * Constructs a resource with no stack trace on its promises. The SDK takes one for each of its properties, only to
 * report leaks, and that is a fifth of a preview's work. It still records where the resource was made.
 */
export function untraced<T>(construct: () => T): T {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  try {
    return construct();
  } finally {
    Error.stackTraceLimit = limit;
  }
}
