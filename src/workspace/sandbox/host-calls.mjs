// WebAssembly reaches the outside only through the functions that it imports. Pyodide's include a bridge to
// JavaScript, sockets and a shell, so they are filtered: whatever is not named here ends the check.

const MAX_HEAP_BYTES = 256 * 2 ** 20;
const ENOSYS = 52;
const EAI_FAIL = -4;

const names = (text) => text.trim().split(/\s+/);

/** These touch only the interpreter's own memory, its in-memory files and the clock. */
const ALLOWED = new Set([
  ...names(`chdir chmod dup dup3 faccessat fadvise64 fallocate fchdir fchmod fchmodat2 fchown32 fchownat
    fcntl64 fdatasync fstat64 fstatfs64 ftruncate64 getcwd getdents64 ioctl lstat64 mkdirat newfstatat openat
    poll readlinkat renameat rmdir stat64 statfs64 symlinkat truncate64 unlinkat utimensat`).map(
    (name) => `__syscall_${name}`,
  ),
  ...names(`fd_close fd_fdstat_get fd_pread fd_pwrite fd_read fd_seek fd_sync fd_write _try_fcntl64
    _mmap_js _msync_js _munmap_js environ_get environ_sizes_get _emscripten_get_progname
    clock_res_get clock_time_get emscripten_date_now emscripten_get_now _maybe_poll_async
    _gmtime_js _localtime_js _mktime_js _timegm_js _tzset_js
    _PyEM_TrampolineCall_JS __call_sighandler emscripten_runtime_keepalive_push`),
]);

/** These fail in a way that Python code can handle, as an OSError or an error status. */
const REFUSED = new Set([
  ...names("socket pipe mknodat").map((name) => `__syscall_${name}`),
  ...names("_emscripten_system _setitimer_js"),
]);

/**
 * @param {WebAssembly.Module} module
 * @param {WebAssembly.Imports} offered what Pyodide would give to the module
 * @param {{ abort(reason: string): never, fillRandom(pointer: number, size: number): void }} host
 */
export function filterImports(module, offered, { abort, fillRandom }) {
  const exit = (status) => abort(`exit(${status}) was called before the check reached its end`);
  const replaced = {
    exit,
    proc_exit: exit,
    _abort_js: () => abort("the interpreter crashed"),
    _emscripten_runtime_keepalive_clear: () => {},
    emscripten_resize_heap: (bytes) =>
      bytes >>> 0 <= MAX_HEAP_BYTES && offered.env.emscripten_resize_heap(bytes),
    emscripten_get_heap_max: () => MAX_HEAP_BYTES,
    random_get: (pointer, size) => {
      fillRandom(pointer >>> 0, size >>> 0);
      return 0;
    },
    getaddrinfo: () => EAI_FAIL,
    getnameinfo: () => EAI_FAIL,
    // Node's version would shift every address in the heap, and with it the order of some sets.
    _Py_emscripten_runtime: () => 0,
    __syscall_getuid32_js: () => 0,
    __syscall_umask_js: () => 0o022,
    _Py_CheckEmscriptenSignals_Helper: () => 0,
    __hiwire_deduplicate_new: () => null,
  };

  const choose = (name, original) => {
    if (Object.hasOwn(replaced, name)) return replaced[name];
    if (ALLOWED.has(name)) return original;
    if (REFUSED.has(name)) return () => -ENOSYS;
    return () => abort(`it used something that the sandbox does not offer (${name})`);
  };

  const imports = {};
  for (const { module: group, name, kind } of WebAssembly.Module.imports(module)) {
    imports[group] ??= {};
    imports[group][name] = kind === "function" ? choose(name, offered[group][name]) : offered[group][name];
  }
  return imports;
}
