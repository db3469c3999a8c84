import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  createReadStream,
  createWriteStream,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { Command } from "commander";
import { z } from "zod";
import { notify, print, progressBar } from "../src/cli/print.ts";
import { fileProblem, InputError, messageOf } from "../src/core/errors.ts";
import { chatMl, PLAIN, smolLm3 } from "./chatml.ts";
import { type MetadataChange, rewriteGgufHeader } from "./gguf.ts";

const WEIGHTS_INDEX = "model.safetensors.index.json";
const JINJA_TEMPLATE = "chat_template.jinja";
const REQUIRED_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"];
const OPTIONAL_FILES = ["generation_config.json", "special_tokens_map.json", WEIGHTS_INDEX, JINJA_TEMPLATE];
const MAX_HEADER_BYTES = 64 * 2 ** 20;

async function download(repository: string, file: string, folder: string): Promise<void> {
  const url = `https://huggingface.co/${repository}/resolve/main/${file}`;
  const response = await fetch(url);
  if (response.status === 404 && OPTIONAL_FILES.includes(file)) return;
  if (!response.ok || !response.body) {
    throw new InputError(`${url} answered ${response.status}. Name a public model with safetensors weights.`);
  }
  const totalBytes = Number(response.headers.get("content-length"));
  const bar = file.endsWith(".safetensors") ? progressBar(file) : undefined;
  await pipeline(
    response.body,
    async function* (chunks: AsyncIterable<Uint8Array>) {
      let bytes = 0;
      for await (const chunk of chunks) {
        bytes += chunk.length;
        bar?.update(bytes, totalBytes);
        yield chunk;
      }
    },
    createWriteStream(join(folder, file)),
  );
  bar?.finish();
}

// Ollama refuses links that lead out of the Modelfile's folder, so the files are copied.
function copy(source: string, file: string, folder: string): void {
  try {
    copyFileSync(join(source, file), join(folder, file));
  } catch (error) {
    if (OPTIONAL_FILES.includes(file)) return;
    throw new InputError(`Cannot read ${join(source, file)}: ${fileProblem(error)}. Check --from.`);
  }
}

function ollama(args: readonly string[], cwd?: string): string {
  const { error, status, stdout, stderr } = spawnSync("ollama", args, {
    cwd,
    encoding: "utf8",
    maxBuffer: 2 ** 26,
  });
  if (error) throw new Error(`Cannot run ollama: ${fileProblem(error)}. See https://ollama.com/download.`);
  if (status !== 0) throw new Error(`ollama ${args[0]} failed: ${stderr.trim().split("\n").at(-1)}`);
  return stdout;
}

const SmolLmTokenizer = z.object({
  pre_tokenizer: z.object({
    pretokenizers: z.tuple([
      z.object({ type: z.literal("Digits") }),
      z.object({ type: z.literal("ByteLevel") }),
    ]),
  }),
});

const Config = z.looseObject({ model_type: z.string().optional() });
const WeightsIndex = z.object({ weight_map: z.record(z.string(), z.string().regex(/^[\w.-]+$/)) });

const readJson = (folder: string, file: string): unknown =>
  JSON.parse(readFileSync(join(folder, file), "utf8"));

function weightFiles(folder: string): string[] {
  if (!existsSync(join(folder, WEIGHTS_INDEX))) return ["model.safetensors"];
  return [...new Set(Object.values(WeightsIndex.parse(readJson(folder, WEIGHTS_INDEX)).weight_map))];
}

/**
 * Ollama's converter does not recognise how SmolLM2 splits text, and falls back to a rule that parts a space
 * from the punctuation after it. The model then still chats, but reads code in tokens it was not trained on.
 */
const SMOLLM2_SPLITTING: MetadataChange = { strings: { "tokenizer.ggml.pre": "smollm" } };

/** Ollama runs SmolLM3 but cannot convert it. Its tensors are Llama's, so it is converted as that, then renamed. */
const LLAMA_TO_SMOLLM3: MetadataChange = {
  strings: { "general.architecture": "smollm3" },
  renameKey: (key) => key.replace(/^llama\./, "smollm3."),
};

/** Takes the converted model out of Ollama, as `model.gguf` with the change made. */
async function extractChanged(name: string, folder: string, change: MetadataChange): Promise<void> {
  try {
    const blob = /^FROM (.+)$/m.exec(ollama(["show", name, "--modelfile"]))?.[1] ?? "";
    const start = await buffer(createReadStream(blob, { end: MAX_HEADER_BYTES }));
    const { header, dataStart } = rewriteGgufHeader(start, change);
    const target = createWriteStream(join(folder, "model.gguf"));
    target.write(header);
    await pipeline(createReadStream(blob, { start: dataStart }), target);
  } catch (error) {
    throw new Error(
      `Cannot repair the converted model: ${messageOf(error)}. Run this as the user that runs "ollama serve".`,
    );
  } finally {
    ollama(["rm", name]);
  }
}

async function convert(name: string, folder: string, quantize: string): Promise<void> {
  const config = Config.parse(readJson(folder, "config.json"));
  const isSmolLm3 = config.model_type === "smollm3";
  const isSmolLm2 = SmolLmTokenizer.safeParse(readJson(folder, "tokenizer.json")).success;
  const dialect = isSmolLm3 ? smolLm3(readFileSync(join(folder, JINJA_TEMPLATE), "utf8")) : PLAIN;
  const create = (source: string, ...flags: string[]): void => {
    writeFileSync(join(folder, "Modelfile"), `FROM ${source}\n${chatMl(dialect)}`);
    ollama(["create", name, ...flags, "--file", "Modelfile"], folder);
  };
  if (isSmolLm3) {
    writeFileSync(
      join(folder, "config.json"),
      JSON.stringify({ ...config, architectures: ["LlamaForCausalLM"] }),
    );
  }
  create(".", "--quantize", quantize);
  if (!isSmolLm2 && !isSmolLm3) return;
  await extractChanged(name, folder, isSmolLm3 ? LLAMA_TO_SMOLLM3 : SMOLLM2_SPLITTING);
  create("./model.gguf");
}

async function importModel(
  repository: string,
  { from, quantize }: { from?: string; quantize: string },
): Promise<void> {
  if (!/^\w[\w.-]*\/\w[\w.-]*$/.test(repository)) {
    throw new InputError(`"${repository}" is no Hugging Face model name. Give OWNER/NAME.`);
  }
  // A missing program or server should show before the download, not after it.
  ollama(["list"]);
  const name = basename(repository).toLowerCase();
  const folder = mkdtempSync(join(tmpdir(), "import-model-"));
  try {
    const take = async (file: string): Promise<void> =>
      from ? copy(from, file, folder) : download(repository, file, folder);
    for (const file of [...REQUIRED_FILES, ...OPTIONAL_FILES]) await take(file);
    for (const file of weightFiles(folder)) await take(file);
    notify(`Converting ${repository} to ${quantize}`);
    await convert(name, folder, quantize);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  print(`Imported. Run it with --provider ollama --model ${name}`);
}

try {
  await new Command("import-model")
    .description("Import a ChatML model (SmolLM2, SmolLM3, Qwen2.5) from Hugging Face into a running Ollama.")
    .argument("<owner/name>", "such as HuggingFaceTB/SmolLM2-360M-Instruct")
    .option("--from <folder>", "take the files from this folder instead of downloading them")
    .option("--quantize <type>", "q8_0, or q4_K_M for a smaller and faster model", "q8_0")
    .action(importModel)
    .parseAsync();
} catch (error) {
  notify(messageOf(error));
  process.exitCode = error instanceof InputError ? 2 : 1;
}
