export const SERVICE_TIERS = ["fast", "ultrafast", "flex"] as const;
export type ServiceTier = (typeof SERVICE_TIERS)[number];

/** From OpenAI's `service_tier`, or Anthropic's `speed`. Undefined for the usual service. */
export const tierNamed = (name: unknown): ServiceTier | undefined =>
  name === "priority" ? "fast" : SERVICE_TIERS.find((tier) => tier === name);

/** All in a request that bears on the most that it can cost. */
export interface Terms {
  readonly model: string;
  /** All that the model may read, and more: the body as JSON, less its images. */
  readonly text: string;
  readonly images: number;
  /** It names input that the provider holds or fetches, whose size is not known. */
  readonly hasUnseenInput: boolean;
  readonly maxOutputTokens: number;
  /** How many times the provider may run a model for it: to compact, or after a refusal. */
  readonly passes: number;
  /** A dearer service that it asks for. */
  readonly tier: Exclude<ServiceTier, "flex"> | undefined;
}

const IMAGE_PARTS = ["image", "input_image", "image_url"];
const UNSEEN_PARTS = ["document", "input_file", "item_reference", "container_upload"];
const UNSEEN_FIELDS = ["previous_response_id", "conversation", "prompt", "thread"];
/** Where a request leaves its fallback models to the provider. */
const DEFAULT_FALLBACKS = 3;

export function termsOf(body: object, model: string, maxOutputTokens: number): Terms {
  const { fallbacks, context_management, speed, service_tier, ...fields } = body as Record<string, unknown>;
  let images = 0;
  let hasUnseenInput = UNSEEN_FIELDS.some((name) => fields[name]);
  const text = JSON.stringify(fields, (_, value) => {
    hasUnseenInput ||= UNSEEN_PARTS.includes(value?.type);
    const isImage = IMAGE_PARTS.includes(value?.type) && (value.source || value.image_url || value.file_id);
    images += Number(Boolean(isImage));
    return isImage ? null : value;
  });
  const compacts = /"compact/.test(JSON.stringify(context_management ?? null));
  const retries = Array.isArray(fallbacks) ? fallbacks.length : fallbacks ? DEFAULT_FALLBACKS : 0;
  const tier = tierNamed(speed) ?? tierNamed(service_tier);
  return {
    model,
    text,
    images,
    hasUnseenInput,
    maxOutputTokens,
    passes: (1 + Number(compacts)) * (1 + retries),
    tier: tier === "flex" ? undefined : tier,
  };
}
