const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** One set of process listeners serves any number of concurrent checks. */
const cleanups = new Set<() => void>();

function cleanUp(): void {
  for (const cleanup of cleanups) cleanup();
  cleanups.clear();
  stopListening();
}

function onSignal(signal: NodeJS.Signals): void {
  cleanUp();
  // Listening took away the signal's default effect. With nobody else to act on it, give that back.
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function stopListening(): void {
  process.off("exit", cleanUp);
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

/** Runs `cleanup` if this process exits or is interrupted, until the returned function is called. */
export function onInterrupt(cleanup: () => void): () => void {
  if (cleanups.size === 0) {
    process.on("exit", cleanUp);
    // First in line, while the program's own `once` listeners still count.
    for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  }
  cleanups.add(cleanup);
  return () => {
    cleanups.delete(cleanup);
    if (cleanups.size === 0) stopListening();
  };
}
