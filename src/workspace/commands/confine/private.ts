import { homedir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { holds, realPaths } from "./paths.ts";

/** Variables that move an agent's own folder or a store of logins, or name a socket that acts for the user. */
const NAMES_PRIVATE =
  /^(CLAUDE|CODEX|PI|GEMINI|QWEN|COPILOT|OPENCODE|MSWEA|AIDER|CURSOR|GH|DOCKER|AWS|AZURE|CLOUDSDK|XDG)_(\w+_)?(HOME|DIR|DB|CONFIG|(CONFIG|CREDENTIALS|TOKEN)_FILE)$|^(GNUPGHOME|KUBECONFIG|NETRC|GOOGLE_APPLICATION_CREDENTIALS|SSH_AUTH_SOCK|TMUX)$/;

/** These stay hidden where they are links that lead out of the home folder, or lie in a folder that is shown. */
const LOGINS = [
  ...[".ssh", ".aws", ".gnupg", ".docker", ".kube", ".config", ".netrc", ".npmrc", ".git-credentials"],
  ...[".claude", ".claude.json", ".codex", ".pi", ".gemini", ".copilot"],
  ...[".local", ".local/share", ".local/share/opencode", ".local/state", ".cache"],
];

/** `HOME`, and the account's own folder where that is another. */
export function homeFolders(): string[] {
  try {
    return [homedir(), userInfo().homedir];
  } catch {
    // A container's user may have no account.
    return [homedir()];
  }
}

/** What no confined program sees, unless it needs a part to run. Real paths. */
export function privatePaths(): string[] {
  const { CARGO_HOME } = process.env;
  const named = Object.entries(process.env).flatMap(([name, value = ""]) => {
    if (!NAMES_PRIVATE.test(name)) return [];
    // Some hold a list, or more than the path.
    return [value, ...value.split(/[,:]/)].filter(Boolean).map((path) => resolve(path));
  });
  const system = realPaths(["/bin/sh", "/usr/bin/env", "/etc", "/dev/null", "/proc"]);
  return realPaths([
    ...homeFolders().flatMap((home) => [home, ...LOGINS.map((name) => join(home, name))]),
    // Containers often point such a variable at /tmp, which is nobody's own.
    ...named.filter((path) => path !== "/tmp"),
    ...(CARGO_HOME ? ["credentials", "credentials.toml"].map((name) => join(CARGO_HOME, name)) : []),
    // The keys of this tool's own backends.
    resolve(".env"),
    // Docker, D-Bus, key rings and name servers listen here, and each is a way to the home folder or the network.
    "/run",
    "/var/run",
  ]).filter((path) => !system.some((needed) => holds(path, needed)));
}
