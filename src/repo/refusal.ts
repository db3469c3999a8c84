/** Why a reply cannot be applied. It fails the step, not the run, and never leaves `applyReply`. */
export class Refusal extends Error {
  override readonly name = "Refusal";
}
