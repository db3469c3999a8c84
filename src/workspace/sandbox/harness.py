"""Sets up one check and explains its failure. It never gives the verdict: see interpreter.mjs."""

import builtins
import os
import sys

STARTUP_MODULES = frozenset(sys.modules)

import functools
import json
import linecache
import traceback
import warnings
from importlib.machinery import PathFinder

# The standard library ships as source. What is imported here is compiled once, not in every check.
for name in "copy dataclasses datetime decimal heapq math pathlib random string textwrap typing".split():
    __import__(name)

REPO = "/repo"
CHECK = "<check>"
REQUEST = "/tmp/request.json"
MAX_MESSAGE_CHARS = 1000


class SocketlessAsyncio:
    """Lets asyncio run without the socket pair through which threads and signals would wake it."""

    def find_spec(self, name, path, target=None):
        if name != "asyncio.selector_events":
            return None
        spec = PathFinder.find_spec(name, path)
        self.loader, spec.loader = spec.loader, self
        return spec

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        self.loader.exec_module(module)
        loop = module.BaseSelectorEventLoop
        loop._make_self_pipe = loop._close_self_pipe = loop._write_to_self = lambda self: None


sys.meta_path.insert(0, SocketlessAsyncio())
# Code that can do without ctypes expects an ImportError.
sys.modules["_ctypes"] = None


def take_request():
    with open(REQUEST, encoding="utf-8") as file:
        request = json.load(file)
    os.remove(REQUEST)
    return request["source"], request["path"]


def prepare_syntax():
    source, path = take_request()
    warnings.simplefilter("ignore")
    return functools.partial(compile, source, path, "exec", dont_inherit=True)


def prepare_check():
    source, _ = take_request()
    linecache.cache[CHECK] = (len(source), None, [line + "\n" for line in source.split("\n")], CHECK)
    code = compile(source, CHECK, "exec", dont_inherit=True)

    os.chdir(REPO)
    sys.path.insert(0, REPO)
    # After the standard library, where an installed package would be.
    sys.path.append(f"{REPO}/src")
    forget_shadowed_modules()

    scope = sys.modules["__main__"].__dict__
    # A copy, so that the code under test cannot redefine `len` or `sorted` for its own check.
    scope["__builtins__"] = dict(vars(builtins))
    return functools.partial(exec, code, scope)


def forget_shadowed_modules():
    """A repo's own `token.py` must win over a module that only this harness imported."""
    own = {
        entry.removesuffix(".py")
        for entry in os.listdir()
        if entry.endswith(".py") or os.path.isfile(f"{entry}/__init__.py")
    }
    for name in sys.modules.keys() - STARTUP_MODULES:
        if name.partition(".")[0] in own:
            del sys.modules[name]


def explain(error):
    """One line of reason, a newline, then the traceback."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    reason = " ".join(reason_for(error, traceback.extract_tb(trace)).split())
    try:
        details = "".join(traceback.format_exception(type(error), error, trace))
    except Exception:
        details = ""
    return f"{reason}\n{details}".encode(errors="replace").replace(b"\0", b"")


def reason_for(error, frames):
    kind = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place = "" if error.filename == CHECK else f" in {error.filename.removeprefix(REPO + '/')}"
        return f"{kind}{place} at line {error.lineno}: {error.msg}"

    message = str(error)[:MAX_MESSAGE_CHARS]
    if isinstance(error, SystemExit):
        message = f"exit({message}) was called before the check reached its end"
    elif isinstance(error, MemoryError):
        message = message or "the memory limit was reached"

    own = [frame for frame in frames if frame.filename == CHECK or frame.filename.startswith(REPO + "/")]
    in_check = [frame for frame in own if frame.filename == CHECK]
    if not in_check:
        return f"{kind}: {message}"
    line, innermost = in_check[-1], own[-1]
    if not message:
        message = statement_of(innermost)
    elif isinstance(error, AssertionError) and innermost is line:
        message = f"{statement_of(line)} ({message})"
    if innermost is not line:
        message += f" (in {innermost.filename.removeprefix(REPO + '/')}, line {innermost.lineno})"
    return f"{kind} at line {line.lineno}: {message}"


def statement_of(frame):
    return "".join(linecache.getlines(frame.filename)[frame.lineno - 1 : frame.end_lineno]).strip()
