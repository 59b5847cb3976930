import { pictureSource, showAvatar } from "./dom.js";

/**
 * @param {Element} node
 * @param {string} name
 * @param {string | null | undefined} picture A JPEG or PNG in base64.
 */
export function showPortrait(node, name, picture) {
  const words = name.split(/\s+/).filter(Boolean);
  const ends = words.length > 1 ? [words[0], words[words.length - 1]] : words;
  const initials = ends.map((word) => [...word][0].toUpperCase()).join("") || "?";
  showAvatar(node, initials, pictureSource(picture));
}
