import { setFlagsFromString } from "node:v8";

/** With memory to spare, V8 lets garbage grow to several times the live heap, so a long run would seem to leak. */
export function keepHeapLevel(): void {
  setFlagsFromString("--heap-growing-percent=20");
}

/** For a few seconds of work through much code, V8's deeper optimizing and its small first heap cost more than they save. */
export function tuneForShortWork(): void {
  setFlagsFromString("--no-turbo-inlining --no-turbo-inline-array-builtins --no-turbo-loop-peeling");
  setFlagsFromString("--semi-space-growth-factor=16");
}
