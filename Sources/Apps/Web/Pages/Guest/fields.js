import { t } from "./language.js";

/**
 * @typedef {object} Part One box.
 * @property {string} name
 * @property {string} label
 * @property {object} [box] Its properties, such as which keyboard it wants.
 * @property {boolean} [isRare] It shows only while it holds something.
 *
 * @typedef {object} Field
 * @property {string} key Its name in a card's JSON and in a person's rows.
 * @property {string} label
 * @property {boolean} [isList]
 * @property {object} [box] For a field that is one text.
 * @property {Part[]} [parts] For any other.
 */

const VERBATIM = { dir: "ltr", autocapitalize: "none", spellcheck: false };

/**
 * A card's fields besides the name, in the order in which the pages show them.
 * @returns {Field[]}
 */
export function cardFields() {
  return [
    { key: "emails", label: t("Email"), isList: true, box: { ...VERBATIM, autocomplete: "email", inputMode: "email" } },
    { key: "phones", label: t("Phone"), isList: true, box: { ...VERBATIM, autocomplete: "tel", type: "tel" } },
    { key: "organisation", label: t("Company"), box: { autocomplete: "organization" } },
    { key: "department", label: t("Department") },
    { key: "title", label: t("Job title"), box: { autocomplete: "organization-title" } },
    { key: "links", label: t("Website"), isList: true, box: { ...VERBATIM, autocomplete: "url", inputMode: "url" } },
    {
      key: "handles",
      label: t("Social account"),
      isList: true,
      parts: [
        { name: "service", label: t("Service"), box: { placeholder: "LinkedIn" } },
        { name: "name", label: t("User name"), box: VERBATIM },
      ],
    },
    {
      key: "addresses",
      label: t("Address"),
      isList: true,
      parts: [
        { name: "street", label: t("Street"), box: { autocomplete: "street-address" } },
        { name: "extended", label: t("Flat"), isRare: true },
        { name: "poBox", label: t("PO box"), isRare: true },
        { name: "city", label: t("City"), box: { autocomplete: "address-level2" } },
        { name: "region", label: t("Region"), box: { autocomplete: "address-level1" } },
        { name: "postcode", label: t("Postcode"), box: { autocomplete: "postal-code" } },
        { name: "country", label: t("Country"), box: { autocomplete: "country-name" } },
        { name: "label", label: t("Label, such as work") },
      ],
    },
    { key: "nickname", label: t("Nickname"), box: { autocomplete: "nickname" } },
    { key: "pronouns", label: t("Pronouns") },
    { key: "birthday", label: t("Birthday"), box: { ...VERBATIM, autocomplete: "bday", placeholder: "1990-05-09" } },
    { key: "note", label: t("Note"), box: { rows: 2 } },
  ];
}
