const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|(KEY|TOKEN)S?(_|$)|(^|_)(AUTH|PASS|PAT|DSN|JWT|COOKIE|WEBHOOK)(_|$)|_PWD$/i;
/** A URL with a password in it, a private key, or the prefix of a well-known kind of API key. */
const SECRET_VALUE =
  /:\/\/[^\s/:@]{0,200}:[^\s/@]{1,200}@|PRIVATE KEY-----|^(sk-|gsk_|AIza|gh[pousr]_|hf_)[\w-]{16}/;
/** Set by whatever started this process, these would point npm and git at its project instead of the copy. */
const LAUNCHER_STATE =
  /^(npm_(package_|lifecycle_|config_(local_prefix|call|package)$)|(INIT_CWD|OLDPWD|NODE_TEST_CONTEXT|FORCE_COLOR)$|GIT_(DIR|WORK_TREE|INDEX_FILE)$)/i;

/** This process's environment without secrets, and with paths into the repo moved to its copy. */
export function commandEnvironment(
  hiddenNames: readonly string[],
  { relocate }: { relocate(text: string): string },
): NodeJS.ProcessEnv {
  const hidden = new Set(hiddenNames.map((name) => name.toUpperCase()));
  const kept = Object.entries(process.env)
    .filter(
      ([name]) => !hidden.has(name.toUpperCase()) && !SECRET_NAME.test(name) && !LAUNCHER_STATE.test(name),
    )
    .filter(([, value = ""]) => !SECRET_VALUE.test(value))
    .map(([name, value = ""]) => [name, relocate(value)]);
  // CI keeps test runners out of watch mode.
  return { ...Object.fromEntries(kept), CI: "true", NO_COLOR: "1", PYTHONDONTWRITEBYTECODE: "1" };
}

/** These name folders that a confined command cannot write to. Without them, tools use the home folder and /tmp. */
const NAMES_WRITABLE =
  /^(XDG_\w+|TMPDIR|(CARGO|RUSTUP|GRADLE_USER)_HOME|GO(PATH|CACHE|MODCACHE)|npm_config_cache)$/;

export const inOtherHome = (env: NodeJS.ProcessEnv, home: string): NodeJS.ProcessEnv => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => !NAMES_WRITABLE.test(name))),
  HOME: home,
});
