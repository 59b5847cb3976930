import { pictureSource, showAvatar } from "./dom.js";

/**
 * @param {Element} node
 * @param {string} name
 * @param {string | null | undefined} picture A JPEG or PNG in base64.
 */
export function showPortrait(node, name, picture) {
  const words = name.split(/\s+/).filter(Boolean);
  const ends = words.length > 1 ? [words[0], words[words.length - 1]] : words;
  // Arabic letters would join into a word. A name in Han characters goes by its family name, which comes first.
  const letters = ends.map((word) => [...word][0].toUpperCase()).join(/\p{sc=Arabic}/u.test(name) ? "\u200C" : "");
  const initials = name.match(/^\p{sc=Han}{1,2}(?= )/u)?.[0] ?? (letters || "?");
  showAvatar(node, initials, pictureSource(picture));
}
