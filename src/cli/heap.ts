import { setFlagsFromString } from "node:v8";

/** With memory to spare, V8 lets garbage grow to several times the live heap, so a long run would seem to leak. */
export function keepHeapLevel(): void {
  setFlagsFromString("--heap-growing-percent=20");
}

/** For work of a few seconds through much code, V8's inlining takes more processor time than it saves: a third of the whole. */
export function compileLightly(): void {
  setFlagsFromString("--no-turbo-inlining");
}
