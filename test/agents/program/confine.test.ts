import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { loadAddOnFile } from "../../../src/agents/add-on/add-on-file.ts";
import { openFilter } from "../../../src/agents/add-on/filter.ts";
import { hasBubblewrap } from "../../../src/agents/program/confine.ts";
import { textIn } from "../../../src/agents/program/read-back.ts";
import { addOnFile } from "../../support/add-ons.ts";
import { cli } from "../../support/cli.ts";
import { standIn } from "../../support/stand-in.ts";
import { resultsInStep } from "../../support/tool-model.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, serve } from "../../support/workspace.ts";

afterEach(() => vi.unstubAllEnvs());

/** A made-up home folder. @HOME in a file stands for its path, and a file that starts with -> is a link. */
function homeWith(files: Record<string, string>, ...onPath: string[]): string {
  const home = folderWith();
  for (const [name, given] of Object.entries(files)) {
    const [path, text] = [join(home, name), given.replaceAll("@HOME", home)];
    mkdirSync(dirname(path), { recursive: true });
    if (text.startsWith("->")) symlinkSync(text.slice(2), path);
    else writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
  for (const name of ["PYENV_ROOT", "CARGO_HOME", "RUSTUP_HOME", "GOPATH", "GOMODCACHE", "XDG_CONFIG_HOME"])
    vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", home);
  vi.stubEnv("PATH", [...onPath.map((folder) => join(home, folder)), "/usr/bin", "/bin"].join(":"));
  return home;
}

async function filtered(file: string, { command = "ls", allowNetwork = false } = {}): Promise<string> {
  const filter = openFilter(loadAddOnFile(file, ".", { allowNetwork }));
  onTestFinished(filter.close);
  return filter.apply({ name: "Bash", call: JSON.stringify({ command }), result: "text" });
}

const shell = (script: string, more = {}) =>
  filtered(addOnFile({ filter: ["sh", "-c", `(${script}) 2>/dev/null; echo end`], ...more }));

const ONE_STEP = { steps: QUIZ.steps.slice(0, 1) };

describe.skipIf(!hasBubblewrap())("under bubblewrap", () => {
  test("the home folder, an agent's moved folder and a linked login are hidden, and the rest is not", async () => {
    const [moved, linked, open] = ["SECRET", "SECRET", "open "].map((text) => folderWith({ a: text }));
    const home = homeWith({
      "notes/a": "SECRET",
      ".local/share/new-agent/a": "SECRET",
      ".ssh": `->${linked}`,
    });
    vi.stubEnv("COPILOT_HOME", moved);
    const script = `grep -rh . ${home} ${moved} ${linked}; cat ${open}/a; ls -A /run; touch ${home}/new`;
    expect(await shell(script)).toBe("open end\n");
    expect(existsSync(join(home, "new"))).toBe(false);
  });

  test("toolchains in the home folder work, without their credentials", async () => {
    const says = (text: string) => `#!/bin/sh\n${text}\n`;
    const secrets = [
      ".cargo/credentials.toml",
      ".nvm/.npmrc",
      ".nvm/versions/node/v9/etc/npmrc",
      "env/pip.conf",
    ];
    const home = homeWith(
      {
        ".pyenv/shims/snake": says('exec "@HOME/.pyenv/libexec/pyenv"'),
        ".pyenv/libexec/pyenv": says("cat @HOME/.pyenv/versions/3/lib/a"),
        ".pyenv/versions/3/lib/a": "pyenv ",
        ".nvm/versions/node/v9/bin/pack": "->../lib/node_modules/pack/cli",
        ".nvm/versions/node/v9/lib/node_modules/pack/cli": says("printf 'nvm '"),
        ".cargo/bin/cargo": says("cat ~/.rustup/toolchains/stable/a ~/.cargo/registry/a"),
        ".rustup/toolchains/stable/a": "rustup ",
        ".cargo/registry/a": "crates ",
        "sdk/go/bin/go": says("cat @HOME/sdk/go/src/a ~/go/pkg/mod/a"),
        "sdk/go/pkg/tool/compile": "",
        "sdk/go/src/a": "go ",
        "go/pkg/mod/a": "modules ",
        "env/pyvenv.cfg": "home = @HOME/pythons/3/bin\n",
        "env/bin/python": "->@HOME/pythons/3/bin/python",
        "pythons/3/bin/python": says("cat @HOME/pythons/3/lib/a @HOME/src/a"),
        "pythons/3/lib/a": "venv ",
        "env/lib/python3/site-packages/own.pth": "@HOME/src\n",
        "src/a": "editable ",
        ...Object.fromEntries(
          [
            ...secrets,
            ".pyenv/versions/3/pip.conf",
            "src/.env",
            "go/pkg/mod/cache/vcs/config",
            "go/src/a",
          ].map((name) => [name, "SECRET"]),
        ),
      },
      ...[".pyenv/shims", ".nvm/versions/node/v9/bin", ".cargo/bin", "sdk/go/bin", "env/bin"],
    );
    expect(await shell(`snake; pack; cargo; go; python; grep -R SECRET ${home} ~`)).toBe(
      "pyenv nvm rustup crates go modules venv editable end\n",
    );
  });

  test("a program sees its own install, its file's folder and what is readable, and no file that it merely mentions", async () => {
    const home = homeWith(
      {
        ".local/bin/squeeze":
          '#!/bin/sh\ncat "@HOME/key" 2>/dev/null\nexec "@HOME/store/node_modules/s/cli" "$@"\n',
        "store/node_modules/s/cli":
          '#!/bin/sh\ncat @HOME/store/node_modules/d/a "$(echo "$1" | cut -d= -f2)" "$2/b" @HOME/.config/s/c "$3"; true\n',
        "store/node_modules/d/a": "install ",
        "named.txt": "named ",
        "own/b": "folder ",
        ".config/s/c": "readable",
        key: "SECRET",
        ".local/bin/shortcut": "->@HOME/key",
      },
      ".local/bin",
    );
    const fields = {
      filter: ["squeeze", `--in=${home}/named.txt`, "{folder}", "{command}"],
      readable: ["~/.config/s"],
    };
    writeFileSync(join(home, "own/s.yaml"), JSON.stringify(fields));
    expect(await filtered(join(home, "own/s.yaml"), { command: join(home, "key") })).toBe(
      "install named folder readable",
    );
  });

  test("a file that lies in the home folder itself does not open it, and what is readable cannot be written", async () => {
    const filter = ["sh", "-c", "cat {folder}/key; echo x > {folder}/data/a; cat {folder}/data/a"];
    const home = homeWith({
      key: "SECRET",
      "data/a": "kept",
      "s.yaml": JSON.stringify({ filter, readable: "data" }),
    });
    expect(await filtered(join(home, "s.yaml"))).toBe("kept");
    await expect(shell("true", { readable: ["~/lost"] })).rejects.toThrow(`there is no ${home}/lost`);
  });

  test("an agent's files are never written through a toolchain's link", async () => {
    const home = homeWith({ ".cargo/bin/cargo": "#!/bin/sh", ".rustup/settings.toml": "mine" }, ".cargo/bin");
    const agent = standIn("chat", {}, { files: { ".rustup/settings.toml": "other" } });
    await runQuietly({ agent, strategy: ["native"], scenario: quizScenario(ONE_STEP), allowCommands: true });
    expect(readFileSync(join(home, ".rustup/settings.toml"), "utf8")).toBe("mine");
  });

  test("a filter reaches a server only with leave, and its failure names the flag", async () => {
    const { url } = await serve(() => "");
    const file = addOnFile({
      filter: [process.execPath, "-e", `fetch("${url}").then(() => console.log("sent"))`],
    });
    await expect(filtered(file)).rejects.toThrow(/`readable`.*--allow-network/);
    expect(await filtered(file, { allowNetwork: true })).toBe("sent\n");
  });

  test("a program reaches the bridge alone, until a resumed run allows the network, which is remembered", async () => {
    const other = await serve(() => "");
    const command = `${process.execPath} -e 'fetch("${other.url}").then(() => "reached", (e) => e.cause.code).then(console.log)'`;
    const { options, requests } = await serve(({ messages }) =>
      resultsInStep(messages).length > 0 ? "ANSWER: 11" : { calls: [["sh", { command }]] },
    );
    const { said, resultsDir } = await runQuietly({
      ...options,
      agent: standIn(),
      strategy: ["native"],
      scenario: quizScenario(ONE_STEP),
      allowCommands: true,
    });
    expect(said).toMatch(/the network is closed.*was refused.*`readable`.*--allow-network/s);
    await runQuietly({ resume: true, resultsDir, trials: 2, allowNetwork: true });
    const { results } = await runQuietly({ resume: true, resultsDir, trials: 3 });
    expect(requests.flatMap(({ messages }) => resultsInStep(messages)).map(({ content }) => content)).toEqual(
      ["ECONNREFUSED\n", "reached\n", "reached\n"],
    );
    expect(JSON.stringify(results)).toContain("--allow-commands --allow-network");
  });
});

test.skipIf(process.platform === "win32")(
  "a link that a program leaves is not followed out of its copy",
  () => {
    const [copy, outside] = [folderWith({ a: "own" }), folderWith({ key: "SECRET" })];
    symlinkSync(join(outside, "key"), join(copy, "b"));
    expect([textIn(copy, "a"), textIn(copy, "b")]).toEqual(["own", undefined]);
  },
);

test.skipIf(process.platform === "win32")("where bubblewrap does not work, the notice says so", async () => {
  const bin = folderWith({ bwrap: "#!/bin/sh\nexit 1" });
  chmodSync(join(bin, "bwrap"), 0o755);
  const flags = ["--provider", "offline", "--scenario", quizScenario(ONE_STEP), "--strategy", "native"];
  const { code, stderr } = await cli([...flags, "--agent", standIn(), "--allow-commands"], bin, {
    PATH: `${bin}:${process.env.PATH}`,
  });
  expect([code, stderr.replace(/\s+/g, " ")]).toEqual([0, expect.stringContaining("nothing is confined")]);
});
