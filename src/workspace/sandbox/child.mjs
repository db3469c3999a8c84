// The sandbox process: one message in, one message out. python-process.ts starts it and holds the types.

import childProcess from "node:child_process";
import dgram from "node:dgram";
import { constants } from "node:fs";
import net from "node:net";
import { packImage, readImage } from "./heap-image.mjs";
import { loadInterpreter } from "./interpreter.mjs";

/** A WebAssembly heap never shrinks, so a process whose heap grew past this asks to be replaced. */
const MAX_KEPT_HEAP_BYTES = 96 * 2 ** 20;

function refuse() {
  throw new Error("not available in the sandbox");
}

// Node's permission model leaves the network open before version 25.
for (const name of ["fetch", "WebSocket", "EventSource"]) delete globalThis[name];
net.Socket.prototype.connect = net.Server.prototype.listen = refuse;
dgram.Socket.prototype.bind = dgram.Socket.prototype.send = refuse;
childProcess.spawnSync = refuse;
// The permission model forbids this call, from which Pyodide wants only some constants.
process.binding = () => ({ fs: constants });
// Ctrl-C is the parent's to handle.
process.on("SIGINT", () => {});

try {
  const [pyodideDir, imagePath] = process.argv.slice(2);
  const savedImage = imagePath && readImage(imagePath);
  const interpreter = await loadInterpreter(pyodideDir, savedImage);
  // Only now, before any job has run, can this process be trusted to make one.
  if (!savedImage) process.send({ image: packImage(interpreter.image) });
  process.on("message", (job) => {
    const outcome = interpreter.run(job);
    process.send({ outcome, worn: interpreter.heapBytes() > MAX_KEPT_HEAP_BYTES });
  });
  process.send("ready");
} catch (error) {
  // Uncaught, it would be printed after a megabyte of Pyodide's minified source.
  console.error(`Error: ${error?.message}`);
  process.exit(1);
}
