// Every text is written in English where it is used, and that English is its key in the catalogues of Languages.
import { element } from "./dom.js";
import { readSetting, writeSetting } from "./settings.js";

/** @type {Record<string, string>} Each in its own words. */
export const LANGUAGES = {
  en: "English",
  ja: "日本語",
  zh: "中文",
  ko: "한국어",
  es: "Español",
  pt: "Português",
  fr: "Français",
  de: "Deutsch",
  ar: "العربية",
};
const CHOICE = "shakematch-language";
const WORDED_ATTRIBUTES = ["alt", "aria-label", "placeholder", "title"];

export let language = "en";
/** The language with the browser's region, for dates and numbers. */
export let locale = "en";
/** @type {Map<string, Map<string, string>>} */
const catalogues = new Map();
/** The texts and attributes of the markup, each with its English. */
const slots = [document, ...[...document.querySelectorAll("template")].map((each) => each.content)].flatMap(slotsIn);

/** @param {ParentNode} root */
function slotsIn(root) {
  const elements = [...root.querySelectorAll("*")].filter((each) => !each.closest("[translate=no], noscript"));
  const nodes = elements.flatMap((each) => [
    ...[...each.childNodes].filter((child) => child instanceof Text),
    ...[...each.attributes].filter(({ name }) => WORDED_ATTRIBUTES.includes(name)),
  ]);
  return nodes.map((node) => ({ node, text: node.nodeValue ?? "" })).filter(({ text }) => text.trim());
}

/**
 * The text in the page's language, or as it is if no catalogue has it. `count` chooses among plural forms.
 * @param {string} english
 * @param {Record<string, string | number>} [values]
 * @param {string} [code] Another language that has been loaded.
 */
export function t(english, values = {}, code = language) {
  const texts = catalogues.get(code);
  const form = "count" in values && new Intl.PluralRules(code).select(Number(values.count));
  const text = (form && texts?.get(`${english}_${form}`)) || texts?.get(english) || english;
  return text.replace(/\{\{(\w+)\}\}/g, (whole, name) => (values[name] ?? whole).toLocaleString(locale));
}

/** @param {string} code */
export async function loadCatalogue(code) {
  if (catalogues.has(code)) return;
  const response = await fetch(new URL(`${code}.json`, import.meta.url));
  catalogues.set(code, new Map(Object.entries(await response.json())));
}

/** @param {string} code */
export function directionOf(code) {
  return code === "ar" ? "rtl" : "ltr";
}

/** @param {string} code */
async function useLanguage(code) {
  // With the host gone, the page stays in the language that it has.
  await loadCatalogue(code).catch(() => {});
  if (catalogues.has(code)) language = code;
  locale = navigator.languages.find((tag) => tag.split("-")[0] === language) ?? language;
  Object.assign(document.documentElement, { lang: language, dir: directionOf(language) });
  for (const { node, text } of slots) node.nodeValue = text.replace(text.trim(), () => t(text.trim()));
}

/**
 * Puts the page into the language that was chosen or that the browser asks for, and fills the switch.
 * @param {HTMLElement} menu
 * @param {() => void} onSwitch Words again whatever scripts have made.
 */
export async function followLanguage(menu, onSwitch) {
  const select = /** @type {HTMLSelectElement} */ (menu);
  const wanted = [readSetting(CHOICE), ...navigator.languages.map((tag) => tag.split("-")[0])];
  await useLanguage(wanted.find((code) => code && code in LANGUAGES) ?? "en");
  select.append(...Object.entries(LANGUAGES).map(([value, name]) => element("option", name, { value, lang: value })));
  select.value = language;
  select.onchange = async () => {
    await useLanguage(select.value);
    select.value = language;
    writeSetting(CHOICE, language);
    onSwitch();
  };
}

/**
 * The time of day for today, and otherwise the date.
 * @param {number} milliseconds
 */
export function when(milliseconds) {
  const date = new Date(milliseconds);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(locale, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
