// The only file system that Python sees. It lives on the JavaScript side, outside the heap and its limit.

const MAX_WRITTEN_MB = 64;
const MAX_NEW_FILES = 10_000;
const MAX_OUTPUT_MB = 1;

/**
 * @param FS Emscripten's file system
 * @param {Uint8Array} stdlibZip
 * @param {{ abort(reason: string): never, randomByte(): number }} host
 */
export function memoryFiles(FS, stdlibZip, { abort, randomByte }) {
  const { MEMFS } = FS.filesystems;
  const stdlibCopy = new Uint8Array(stdlibZip.length);
  const output = Buffer.alloc(MAX_OUTPUT_MB * 2 ** 20);
  let outputBytes = 0;
  let bytesLeft = Infinity;
  let filesLeft = Infinity;

  const chargeGrowth = (node, size) => {
    bytesLeft -= Math.max(0, size - node.usedBytes);
    if (bytesLeft < 0) abort(`it wrote more than ${MAX_WRITTEN_MB} MB to files`);
  };
  before(MEMFS.stream_ops, "write", (stream, _heap, _offset, length, position) =>
    chargeGrowth(stream.node, position + length),
  );
  before(MEMFS, "resizeFileStorage", chargeGrowth);
  before(MEMFS, "createNode", () => {
    if (--filesLeft < 0) abort(`it made more than ${MAX_NEW_FILES} files`);
  });
  // Rebuilt on next use, with the hooks in it.
  MEMFS.ops_table = null;

  const discard = (_stream, _heap, _offset, length) => length;
  const devices = {
    null: { read: () => 0, write: discard, llseek: () => 0 },
    urandom: {
      read(_stream, heap, offset, length) {
        for (let index = 0; index < length; index++) heap[offset + index] = randomByte();
        return length;
      },
    },
    stdout: {
      write(_stream, heap, offset, length) {
        const kept = Math.min(length, output.length - outputBytes);
        output.set(heap.subarray(offset, offset + kept), outputBytes);
        outputBytes += kept;
        return kept === length ? length : abort(`it printed more than ${MAX_OUTPUT_MB} MB`);
      },
    },
  };

  /** Throws the whole tree away, open files included, and builds a new one that holds `files`. */
  function reset(files) {
    bytesLeft = filesLeft = Infinity;
    outputBytes = 0;
    Object.assign(FS, {
      root: null,
      streams: [],
      nameTable: new Array(4096),
      nextInode: 1,
      currentPath: "/",
    });
    FS.mount(MEMFS, {}, "/");
    for (const folder of ["/dev", "/tmp", "/repo", "/lib/python3.14/lib-dynload"]) FS.mkdirTree(folder);
    for (const [minor, [name, operations]] of Object.entries(devices).entries()) {
      FS.registerDevice(FS.makedev(100, minor), operations);
      FS.mkdev(`/dev/${name}`, FS.makedev(100, minor));
    }
    FS.symlink("/dev/stdout", "/dev/stderr");
    FS.open("/dev/null", "r");
    FS.open("/dev/stdout", "w");
    FS.open("/dev/stderr", "w");
    stdlibCopy.set(stdlibZip);
    for (const [path, bytes] of [["/lib/python314.zip", stdlibCopy], ...files]) {
      try {
        FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
        FS.writeFile(path, bytes, { canOwn: true });
      } catch {
        abort(`${path} cannot be a file: its name is taken or not valid`);
      }
    }
    bytesLeft = MAX_WRITTEN_MB * 2 ** 20;
    filesLeft = MAX_NEW_FILES;
  }

  return { reset, printed: () => output.toString("utf8", 0, outputBytes) };
}

function before(object, method, hook) {
  const original = object[method];
  object[method] = (...args) => {
    hook(...args);
    return original(...args);
  };
}
