/** An address without the parts that can hold a secret, so that it can be shown and journalled. */
export const withoutCredentials = (url: string): string =>
  url.replace(/^(\w+:\/\/)?[^/]*@/, "$1").replace(/[?#].*/, "");

export const isUrl = (place: string): boolean => /^https?:\/\//i.test(place);

/** A path as it is, or a URL without its secrets. */
export const shownPlace = (place: string): string => (isUrl(place) ? withoutCredentials(place) : place);
