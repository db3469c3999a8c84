import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { isOnPath } from "../programs.ts";

/** Something that a toolchain looks for in the home folder. */
interface Kept {
  /** Where it looks, in a home folder. */
  readonly place: string;
  /** Where the user has it. */
  readonly path: string;
  /** Only a part of it is for the program to see, which its entry on PATH decides. */
  readonly isManager?: boolean;
  /** Downloaded packages. They are lent read-only, so a program that can download its own gets none. */
  readonly isCache?: boolean;
}

function goModules(): string {
  const file = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "go/env");
  const saved: NodeJS.Dict<string> = existsSync(file) ? { ...parseEnv(readFileSync(file, "utf8")) } : {};
  const { GOMODCACHE, GOPATH } = { ...saved, ...process.env };
  return GOMODCACHE || join(GOPATH?.split(delimiter)[0] || join(homedir(), "go"), "pkg/mod");
}

/** `variable` moves `folder` out of the home folder. */
const at = (folder: string, variable = "", part = ""): Kept => ({
  place: join(folder, part),
  path: join(process.env[variable] || join(homedir(), folder), part),
});
const manager = (folder: string, variable = ""): Kept => ({ ...at(folder, variable), isManager: true });
const cache = (kept: Kept): Kept => ({ ...kept, isCache: true });

/** By the program whose presence on PATH calls for them. */
const TOOLCHAINS: Readonly<Record<string, () => Kept[]>> = {
  cargo: () => [
    ...["toolchains", "settings.toml"].map((part) => at(".rustup", "RUSTUP_HOME", part)),
    ...["registry", "git"].map((part) => cache(at(".cargo", "CARGO_HOME", part))),
  ],
  go: () => [cache({ place: "go/pkg/mod", path: goModules() })],
  python3: () => [at(".local", "PYTHONUSERBASE", "lib")],
  pyenv: () => [manager(".pyenv", "PYENV_ROOT")],
  uv: () => [at(".local/share/uv/python", "UV_PYTHON_INSTALL_DIR")],
  asdf: () => [manager(".asdf", "ASDF_DATA_DIR"), at(".tool-versions")],
  mise: () => [at(".local/share/mise", "MISE_DATA_DIR", "installs"), at(".tool-versions")],
  volta: () => [at(".volta", "VOLTA_HOME", "tools")],
  corepack: () => [cache(at(".cache/node/corepack", "COREPACK_HOME"))],
  java: () => [cache(at(".m2/repository"))],
};

/** The variables by which a user chooses a toolchain's version. */
export const CHOOSES_VERSION = /^((PY|RB|NOD|GO)ENV_VERSION|RUSTUP_TOOLCHAIN)$/;

/** What the toolchains on PATH keep in the user's home folder. */
export function keptByToolchains(canDownload: boolean): Kept[] {
  if (process.platform === "win32") return [];
  const kept = Object.entries(TOOLCHAINS)
    .flatMap(([program, keptBy]) => (isOnPath(program, "/") ? keptBy() : []))
    .filter(({ path, isCache }) => existsSync(path) && !(isCache && canDownload));
  return [...new Map(kept.map((each) => [each.place, each])).values()];
}

/** Links them into a fresh home, so that they are found with no variable. */
export function lendToolchains(home: string, canDownload: boolean): void {
  for (const { place, path } of keptByToolchains(canDownload)) {
    mkdirSync(dirname(join(home, place)), { recursive: true });
    symlinkSync(path, join(home, place));
    // Cargo would otherwise ask its registry first, and fail.
    if (place === ".cargo/registry") writeFileSync(join(home, ".cargo/config.toml"), "net.offline = true\n");
  }
}
