/** A plain text changes how the figures are to be read. An aside can wait for the reader who asks for everything. */
export type Note = string | false | undefined | { readonly aside: string | false };

export const aside = (text: string | false): Note => ({ aside: text });
