import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findSecrets } from "../../src/repo/find-secrets.ts";
import { reasonByName } from "../../src/repo/leave-out.ts";
import { loadMasked } from "../../src/repo/load.ts";
import { openSecrets } from "../../src/repo/secrets.ts";
import { folderWith } from "../support/workspace.ts";

/** Built here, so that no scanner takes this file for a leak. */
const made = (prefix: string, length: number, letters = "aB3dE5gH7j") =>
  prefix + letters.repeat(length).slice(0, length);

test.each([
  made("ghp_", 36),
  made("github_pat_", 82),
  made("glpat-", 20),
  made("gsk_", 52),
  made("hf_", 34, "abcDEF"),
  made("npm_", 36),
  made("lin_api_", 40),
  made("glc_", 40),
  made("hvs.", 95),
  made("vcp_", 24),
  made("figd_", 40),
  made("xoxb-1234567890-", 24),
  `${made("sk-ant-api03-", 93)}AA`,
])("%s is found wherever it stands in a file", (key) => {
  const filler = fc.stringMatching(/^[a-z =.\n]{0,80}$/);
  fc.assert(
    fc.property(filler, filler, (before, after) => {
      expect(findSecrets(`${before}"${key}" # secretlint-disable-line${after}`)).toEqual([key]);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a value is found by the name before it, in an address, or in a server's settings", () => {
  const aws = made("", 40);
  expect(findSecrets(`aws_secret_access_key:\n  ${aws}\n`)).toEqual([aws]);
  expect(findSecrets("DB = 'postgres://app:tulip@db/shop'")).toEqual(["tulip"]);
  expect(findSecrets("get('https://user:password@example.com')")).toEqual([]);
  const env = { MAPS_API_KEY: "own-kind-0042", OTHER_TOKEN: "$TOKEN_2024", REGION: "eu-west-1" };
  const settings = { mcpServers: { a: { env, headers: { Authorization: "Bearer 77seventy" } } } };
  expect(findSecrets(JSON.stringify(settings), ".mcp.json")).toEqual(["own-kind-0042", "77seventy"]);
  expect(findSecrets('[mcp_servers.a.env]\nKEY = "own-kind-0043"', ".codex/config.toml")).toHaveLength(1);
});

test("a file that is all secrets is told by its name, and source of a like name is not", () => {
  const secret = [
    "prod.auto.tfvars",
    "terraform.tfstate",
    ".dev.vars.staging",
    "secrets.qa.yml",
    "kubeconfig",
  ];
  const more = [
    "client_secret_12-ab.apps.google.json",
    "gcp-credentials.json",
    "app.secrets.toml",
    "secrets/db_password.txt",
    "ops/.kube/config",
  ];
  const ordinary = [
    "secrets.py",
    "credentials.ts",
    "secrets.example.yaml",
    "secret-scanning.yml",
    "main.tf",
    "secrets/vault.go",
  ];
  expect([...secret, ...more, ...ordinary].filter((name) => reasonByName(name) === "secret")).toEqual([
    ...secret,
    ...more,
  ]);
});

test("the logins of agent settings that git ignores are known, though the file is not sent", () => {
  const secrets = openSecrets();
  const files = {
    ".gitignore": ".mcp.json",
    ".mcp.json": '{"mcpServers":{"a":{"env":{"KEY":"own-kind-0042"}}}}',
  };
  expect(loadMasked(folderWith(files), [], secrets).repo.has(".mcp.json")).toBe(false);
  expect(secrets.masked("KEY=own-kind-0042")).toMatch(/^KEY=MASKED/);
});

test("masking can be undone, leaves ordinary words alone, and keeps source that holds a private key", () => {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({
    type: "pkcs8",
    format: "pem",
  });
  const files = {
    "db.py": "import tulip\nDB = 'postgres://app:tulip@db/shop'\n",
    "sign.py": `KEY = """${key}"""\ndef sign(): pass\n`,
  };
  const secrets = openSecrets();
  const { repo, leftOut } = loadMasked(folderWith({ ...files, deploy: key }), [], secrets);
  expect(leftOut).toEqual([{ path: "deploy", reason: "secret" }]);
  expect(repo.get("db.py")?.text).toMatch(/^import tulip\nDB = 'postgres:\/\/app:MASKED_\d+_SECRET@db/);
  expect(repo.get("sign.py")?.text).toMatch(/KEY-----\n(MASKED_\d+_SECRET\n)+-----END.*def sign/s);
  expect([...repo.values()].map(({ text }) => secrets.restored(text))).toEqual(Object.values(files));
  expect(secrets.hideIn(repo)).toBe(repo);
});
