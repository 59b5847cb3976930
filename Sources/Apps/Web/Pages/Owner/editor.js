import { ask } from "./ask.js";
import { element, find, pictureSource, setText, showAvatar } from "./dom.js";
import { choiceControl, fieldControl } from "./fields.js";
import { t } from "./language.js";

const MOST_PICTURE_BYTES = 32 << 20;

/**
 * Shows a button for each of the user's cards, if there are several.
 * @param {HTMLElement} row
 * @param {{ cards: string[], card: string }} own
 * @param {string} base
 * @param {() => void} onSwitched
 */
export function showOwnCards(row, { cards, card }, base, onSwitched) {
  row.hidden = cards.length < 2;
  // Buttons that haven't changed stay, and so does the focus on one of them.
  if (row.dataset.cards !== JSON.stringify(cards)) {
    row.dataset.cards = JSON.stringify(cards);
    const buttons = cards.map((name) => {
      const onclick = () => ask(`${base}cards`, JSON.stringify({ action: "use", name })).then(onSwitched);
      return element("button", name, { onclick });
    });
    row.replaceChildren(...buttons);
  }
  for (const button of row.children) button.ariaPressed = String(button.textContent === card);
}

/**
 * Opens the editor on a device's current card. Nothing in that changes until it is saved.
 * @param {string} base
 * @param {() => void} onChanged
 */
export async function editProfile(base, onChanged) {
  const { profile, initials, cards, card, editor } = await ask(`${base}profile`);
  const dialog = /** @type {HTMLDialogElement} */ (find("#editor"));
  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLInputElement} */ (find(selector, dialog));
  /** @param {string} name */
  const input = (name) => part(`[name=${name}]`);
  const chooser = part("[type=file]");
  /** @type {import("./fields.js").Control[]} */
  const fields = editor.fields.map((/** @type {any} */ field) => fieldControl(field, profile));
  /** @type {import("./fields.js").Control[]} */
  const choices = editor.choices.map(choiceControl);

  /** @param {string | null} base64 */
  function setPicture(base64) {
    profile.userImage = base64;
    showAvatar(part(".avatar"), initials, pictureSource(base64));
    part(".remove").hidden = !base64;
  }

  /**
   * @param {string} failure
   * @param {() => Promise<void>} work
   */
  async function attempt(failure, work) {
    setText(part(".error"), "");
    part(".save").disabled = true;
    try {
      await work();
    } catch (error) {
      setText(part(".error"), `${failure} ${/** @type {Error} */ (error).message}`);
      part(".error").scrollIntoView({ block: "nearest" });
    }
    part(".save").disabled = false;
  }

  async function save() {
    const changes = { ...profile, typed: {}, give: [], withhold: [] };
    for (const control of [...fields, ...choices]) control.collect(changes);
    await ask(`${base}profile`, JSON.stringify(changes));
    onChanged();
    const { warnings } = await ask(`${base}profile`);
    const doubt = warnings.length > 0 ? `${t("Saved, but check this.")} ${warnings.join(" ")}` : "";
    // The same doubt isn't raised twice: saving again means that it is right.
    if (!doubt || doubt === part(".doubt").textContent) dialog.close();
    setText(part(".doubt"), doubt);
  }

  async function startCard() {
    await ask(`${base}cards`, JSON.stringify({ action: "new", name: input("newCard").value }));
    onChanged();
    await editProfile(base, onChanged);
  }

  setText(part("h2"), cards.length > 1 ? t("Your card: {{name}}", { name: card }) : t("Your card"));
  part(".fields").replaceChildren(...fields.flatMap((control) => control.nodes));
  part(".choices").hidden = choices.length === 0;
  part(".choices div").replaceChildren(...choices.flatMap((control) => control.nodes));
  input("newCard").value = "";
  part("details").removeAttribute("open");
  setPicture(profile.userImage);
  setText(part(".error"), "");
  setText(part(".doubt"), "");
  part(".choose").onclick = () => chooser.click();
  part(".remove").onclick = () => setPicture(null);
  part(".cancel").onclick = () => dialog.close();
  part(".start").onclick = () => attempt(t("Not started."), startCard);
  input("newCard").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    part(".start").click();
  };
  chooser.onchange = () =>
    attempt(t("Cannot use that picture."), async () => {
      const file = chooser.files?.[0];
      chooser.value = "";
      if (!file) return;
      if (file.size > MOST_PICTURE_BYTES) throw new Error(t("It is over 32 MiB. Scale it down first."));
      setPicture(await ask("picture", file));
    });
  part("form").onsubmit = (event) => {
    event.preventDefault();
    attempt(t("Not saved."), save);
  };
  if (!dialog.open) dialog.showModal();
  input("userName").focus();
}
