// Pyodide's CPython, driven through the C API. Its JavaScript bridge is never started, which is most of a
// usual start-up, and leaves only two places for state: the heap and the in-memory files. Both are put back
// before each job. This leans on Pyodide's internals, so its version is pinned.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createContext, Script } from "node:vm";
import { bytesIn, copyPages, restorePages } from "./heap-image.mjs";
import { filterImports } from "./host-calls.mjs";
import { memoryFiles } from "./memory-files.mjs";

const ENVIRONMENT = { HOME: "/tmp", LANG: "C.UTF-8", PYTHONHASHSEED: "0", PYTHONUNBUFFERED: "1" };
const PY_FILE_INPUT = 257;
const RANDOM_SEED = 0x2545f491;

/** With the image of an earlier start, Python itself is not started again. */
export async function loadInterpreter(pyodideDir, savedImage) {
  let abortReason;
  let randomState = RANDOM_SEED;
  let wasm;
  let files;
  let growHeap;

  const heap = () => new Uint8Array(wasm.memory.buffer);
  const host = {
    abort(reason) {
      // Kept here as well, in case something between the call and `run` swallows the exception.
      abortReason ??= reason;
      throw new Error(reason);
    },
    randomByte() {
      randomState ^= randomState << 13;
      randomState ^= randomState >>> 17;
      randomState ^= randomState << 5;
      return randomState >>> 24;
    },
    fillRandom(pointer, size) {
      const bytes = heap().subarray(pointer, pointer + size);
      for (let index = 0; index < bytes.length; index++) bytes[index] = host.randomByte();
    },
  };

  const { default: createModule } = await import(pathToFileURL(join(pyodideDir, "pyodide.asm.mjs")).href);
  const python = await createModule({
    API: { config: { jsglobals: {} }, runtimeEnv: { IN_NODE: true }, lockFilePromise: new Promise(() => {}) },
    thisProgram: "python",
    arguments: [],
    noFSInit: true,
    noInitialRun: savedImage !== undefined,
    preRun: [
      ({ FS, ENV }) => {
        Object.assign(ENV, ENVIRONMENT);
        files = memoryFiles(FS, readFileSync(join(pyodideDir, "python_stdlib.zip")), host);
        files.reset([]);
      },
    ],
    instantiateWasm(offered, done) {
      const module = new WebAssembly.Module(readFileSync(join(pyodideDir, "pyodide.asm.wasm")));
      const instance = new WebAssembly.Instance(module, filterImports(module, offered, host));
      wasm = instance.exports;
      growHeap = offered.env.emscripten_resize_heap;
      done(instance, module);
    },
  });

  function startHarness() {
    const scope = wasm.PyDict_New();
    const source = python.stringToNewUTF8(readFileSync(new URL("harness.py", import.meta.url), "utf8"));
    if (!wasm.PyRun_StringFlags(source, PY_FILE_INPUT, scope, scope, 0)) {
      wasm.PyErr_Print();
      throw new Error(files.printed());
    }
    const harnessFunction = (name) => wasm.PyDict_GetItemString(scope, python.stringToNewUTF8(name));
    return {
      prepare: { check: harnessFunction("prepare_check"), syntax: harnessFunction("prepare_syntax") },
      explain: harnessFunction("explain"),
      pages: copyPages(wasm.memory),
      cleanStackPointer: wasm.__stack_pointer.value,
    };
  }

  const image = savedImage ?? startHarness();
  const { prepare, explain, pages, cleanStackPointer } = image;
  if (bytesIn(pages) > heap().length) growHeap(bytesIn(pages));

  function restore(job) {
    restorePages(wasm.memory, pages);
    wasm.__stack_pointer.value = cleanStackPointer;
    randomState = RANDOM_SEED;
    abortReason = undefined;
    const request = Buffer.from(JSON.stringify({ source: job.source, path: job.path }));
    files.reset([
      ["/tmp/request.json", request],
      ...job.files.map(([path, bytes]) => [`/repo/${path}`, bytes]),
    ]);
  }

  /** The verdict is whether a C call returned or raised, so no Python object or stream can forge it. */
  function execute(kind) {
    const program = wasm.PyObject_CallNoArgs(prepare[kind]);
    if (program && wasm.PyObject_CallNoArgs(program)) return { status: "passed", output: files.printed() };
    const explanation = wasm.PyObject_CallOneArg(explain, wasm.PyErr_GetRaisedException());
    const text = explanation ? python.UTF8ToString(wasm.PyBytes_AsString(explanation)) : "";
    const [reason] = text.split("\n", 1);
    return {
      status: "failed",
      reason: reason || "it raised an exception that cannot be printed",
      output: files.printed() + text.slice(reason.length + 1),
    };
  }

  // `vm` is here for its timeout alone, which also stops loops inside C code.
  const timed = { script: new Script("work()"), context: createContext({}) };

  function run(job) {
    timed.context.work = () => execute(job.kind);
    try {
      restore(job);
      const outcome = timed.script.runInContext(timed.context, { timeout: job.timeoutMs });
      if (abortReason === undefined) return outcome;
    } catch (error) {
      if (error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return { status: "timeout" };
      abortReason ??=
        error instanceof RangeError ? "the interpreter's stack overflowed" : "the interpreter crashed";
    }
    return { status: "failed", reason: abortReason, output: files.printed() };
  }

  return { run, image, heapBytes: () => wasm.memory.buffer.byteLength };
}
