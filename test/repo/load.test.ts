import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { encodeText } from "../../src/core/file-text.ts";
import { describeLeftOut, loadRepo } from "../../src/repo/load.ts";

function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), "load-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

function load(root, exclude = []) {
  const { repo, leftOut } = loadRepo(root, exclude);
  return {
    repo,
    paths: [...repo.keys()],
    reasons: Object.fromEntries(leftOut.map((item) => [item.path, item.reason])),
  };
}

it("follows nested .gitignore files, the deepest first, however they were saved", () => {
  const root = folderWith({
    ".gitignore": "\uFEFF*.log\r\n/build/\r\n",
    "a.log": "",
    "build/out.py": "",
    "pkg/.gitignore": "!keep.log\n/local.py\n",
    "pkg/keep.log": "",
    "pkg/other.log": "",
    "pkg/local.py": "",
    "pkg/build/local.py": "",
    "node_modules/x/index.js": "",
    ".git/config": "",
  });
  expect(load(root).paths).toEqual([".gitignore", "pkg/.gitignore", "pkg/build/local.py", "pkg/keep.log"]);
});

it("leaves out secrets, lock files, binaries and big files, and counts them", () => {
  const marker = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");
  const root = folderWith({
    ".env.local": "A=1",
    id_ed25519: "x",
    "account.json": `{"private_key": "${marker}\\n${"A".repeat(64)}"}`,
    "notes.txt": `${marker}\nabc\n`,
    "pem_reader.py": `MARKER = "${marker}"\n`,
    "package-lock.json": "{}",
    "Cargo.lock": "",
    data: Buffer.from([1, 2, 0, 0, 0, 0, 3, 4]),
    "big.txt": "a".repeat(2 ** 20 + 1),
  });
  const { repo, leftOut } = loadRepo(root, []);
  expect([...repo.keys()]).toEqual(["pem_reader.py"]);
  expect(describeLeftOut(leftOut)).toBe("Left out 8 paths: 4 secret, 2 lock file, 1 binary, 1 too large.");
  expect(describeLeftOut([])).toBeUndefined();
});

it("leaves out whatever may hold reference answers", () => {
  const root = folderWith({
    "out/runs/1/journal.jsonl": "",
    "out/results.json": "",
    "saved/journal.jsonl": "",
    "saved/report.html": "",
    "case.yaml": "repo: .\nsteps:\n  - id: a\n",
    "flow.yml": '{"name": "x", "repo": ".", "steps": [{"check": {}}]}',
    "ci.yml": "jobs:\n  repo: x\n  steps: []\n",
    "private/a.py": "",
  });
  expect(load(root, [join(root, "private"), join(root, "absent")]).paths).toEqual(["ci.yml"]);
});

it("keeps the source where the repo's root is also a results folder", () => {
  const root = folderWith({ "runs/1/journal.jsonl": "", "results.json": "", "main.py": "" });
  expect(load(root).paths).toEqual(["main.py"]);
});

it.skipIf(process.platform === "win32")("follows only links to files that are in the snapshot anyway", () => {
  const outer = folderWith({ "outside.py": "", "repo/a.py": "A = 1\n", "repo/.env": "KEY=1" });
  const root = join(outer, "repo");
  const links = {
    "b.py": "a.py",
    "c.py": ".env",
    "d.py": "../outside.py",
    self: "self",
    up: ".",
    gone: "nothing",
  };
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  execFileSync("mkfifo", [join(root, "pipe")]);
  const { paths, reasons } = load(root);
  expect(paths).toEqual(["a.py", "b.py"]);
  expect(reasons).toEqual({
    ".env": "secret",
    "c.py": "secret",
    "d.py": "link outside",
    self: "link loop",
    up: "link loop",
    gone: "unreadable",
    pipe: "special file",
  });
});

it("reads UTF-16 with CRLF as plain text", () => {
  const root = folderWith({ "a.py": Buffer.from("\uFEFFA = 1\r\n", "utf16le") });
  expect(load(root).repo.get("a.py").text).toBe("A = 1\n");
});

it("refuses a repo past the size limit, a missing folder and a file", () => {
  const names = Array.from({ length: 257 }, (_, n) => `${n}.txt`);
  const root = folderWith(Object.fromEntries(names.map((name) => [name, ""])));
  for (const name of names) truncateSync(join(root, name), 2 ** 20);
  expect(() => loadRepo(root, [])).toThrow(/over the limit of 256 MB/);
  expect(() => loadRepo(join(root, "absent"), [])).toThrow(InputError);
  expect(() => loadRepo(join(root, "0.txt"), [])).toThrow(/not a folder/);
});

it("follows the ignore rules of the checkout around the folder, as git does", () => {
  const files = [
    "a.py",
    "mine.py",
    "gen/b.py",
    "gen/kept.py",
    "top.py",
    "pkg/top.py",
    "pkg/gen/c.py",
    "x.tmp",
  ];
  const root = folderWith({
    ".gitignore": "gen/\n/app/top.py\n/scratch/\n",
    "app/pkg/.gitignore": "!gen/\n",
    "scratch/s.py": "",
    "own-list": "*.tmp\n",
    ...Object.fromEntries(files.map((path) => [`app/${path}`, ""])),
  });
  const git = (...args) => execFileSync("git", args, { cwd: join(root, "app"), encoding: "utf8" });
  git("init", "-q", root);
  git("config", "core.excludesFile", join(root, "own-list"));
  git("add", "-f", "gen/kept.py");
  mkdirSync(join(root, ".git/info"), { recursive: true });
  writeFileSync(join(root, ".git/info/exclude"), "mine.py\n");
  const { paths } = load(join(root, "app"));
  expect(paths).toEqual(["a.py", "gen/kept.py", "pkg/.gitignore", "pkg/gen/c.py", "pkg/top.py"]);
  expect(paths).toEqual(git("ls-files", "-co", "--exclude-standard").trim().split("\n").sort());
  expect(load(join(root, "scratch")).paths).toEqual(["s.py"]);
});

it.each([0, 1])("shows a notebook indented by %i without its outputs, and saves it with them", (indent) => {
  const cell = (source, picture) => ({ source: [source], outputs: [{ data: { "image/png": picture } }] });
  const notebook = (source) =>
    JSON.stringify(
      { cells: [cell(source, "A".repeat(2 ** 20)), cell('x = {"outputs": []}', "B]")] },
      null,
      indent,
    );
  const { text, format } = load(folderWith({ "plot.ipynb": notebook("plot(sales)") })).repo.get("plot.ipynb");
  expect(JSON.parse(text).cells).toEqual([
    { source: ["plot(sales)"], outputs: [] },
    { source: ['x = {"outputs": []}'], outputs: [] },
  ]);
  expect(
    Buffer.from(encodeText(text.replace("sales", "costs"), format)).toString() === notebook("plot(costs)"),
  ).toBe(true);
});
