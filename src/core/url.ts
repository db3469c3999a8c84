/** An address without the parts that can hold a secret, so that it can be shown and journalled. */
export const withoutCredentials = (url: string): string =>
  url.replace(/^(\w+:\/\/)?[^/]*@/, "$1").replace(/[?#].*/, "");
