import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { jsonLines, type TestResult } from "./reports.ts";

/**
 * unittest writes no report. Python loads this at its start, so it also serves `manage.py test` and scripts. It waits
 * until unittest is imported, and then hands over to any other module of its name.
 */
const SITE_CUSTOMIZE = `import json, os, sys, time
from importlib.machinery import PathFinder

HERE = os.path.dirname(os.path.abspath(__file__))
STATUSES = {"addSuccess": "passed", "addFailure": "failed", "addError": "failed", "addSubTest": "failed",
            "addUnexpectedSuccess": "failed", "addSkip": "skipped", "addExpectedFailure": "skipped"}

# Tests may mock what this uses, so it holds on to the real ones.
def recording(name, method, state, clock=time.perf_counter, open=open, dumps=json.dumps, log=os.path.join(HERE, "results")):
    def record(self, test, *rest):
        if name == "startTest":
            state["started"] = clock()
        elif name != "addSubTest" or rest[-1] is not None:
            error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
            line = {"id": getattr(test, "test_case", test).id(), "status": STATUSES[name],
                    "seconds": clock() - state.get("started", clock())}
            if error:
                line["message"] = "%s: %s" % (error[0].__name__, error[1])
            with open(log, "a") as file:
                file.write(dumps(line) + "\\n")
        return method(self, test, *rest)
    return record

class Finder:
    def find_spec(self, name, path=None, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.result" else None
        if spec:
            load = spec.loader.exec_module
            def exec_module(module):
                load(module)
                result, state = module.TestResult, {}
                for each in ["startTest", *STATUSES]:
                    setattr(result, each, recording(each, getattr(result, each), state))
            spec.loader.exec_module = exec_module
        return spec

sys.meta_path.insert(0, Finder())
sys.path[:] = [each for each in sys.path if os.path.abspath(each) != HERE]
itself = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = itself
`;

const line = z.object({
  id: z.string(),
  status: z.enum(["passed", "failed", "skipped"]),
  seconds: z.number(),
  message: z.string().optional(),
});

/** Prepares a folder to go first on PYTHONPATH. Gives a function that reads what unittest has reported there. */
export function watchUnittest(folder: string): () => TestResult[] {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, "sitecustomize.py"), SITE_CUSTOMIZE);
  const results = join(folder, "results");
  return () =>
    jsonLines(line, existsSync(results) ? readFileSync(results, "utf8") : "").map(({ id, ...rest }) => {
      // A module that does not load, or a class that cannot be set up, is reported under a made-up id.
      const [, suite = id, name = ""] = /^(?!unittest\.loader\.)([^\s(]+)\.(.+)$/s.exec(id) ?? [];
      return { suite, name, ...rest };
    });
}
