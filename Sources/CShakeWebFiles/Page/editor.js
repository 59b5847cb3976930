import { ask, pictureSource, showAvatar } from "./common.js";

const TEXTS = ["userName", "userID", "title", "organisation", "note"];
const LISTS = ["emails", "phones", "links"];
const MOST_PICTURE_BYTES = 32 << 20;

/** Opens the editor on the profile at this address. Nothing changes until it is saved. */
export async function editProfile(address, onSaved) {
  const { profile, initials } = await ask(address);
  const dialog = document.getElementById("editor");
  const part = (selector) => dialog.querySelector(selector);
  const inputs = part("form").elements;
  const chooser = part("[type=file]");

  function setPicture(base64) {
    profile.userImage = base64;
    showAvatar(part(".avatar"), initials, pictureSource(base64));
    part(".remove").hidden = !base64;
  }

  async function attempt(failure, work) {
    part(".error").textContent = "";
    part(".save").disabled = true;
    try {
      await work();
    } catch (error) {
      part(".error").textContent = `${failure} ${error.message}`;
    }
    part(".save").disabled = false;
  }

  for (const name of TEXTS) inputs[name].value = profile[name] ?? "";
  for (const name of LISTS) inputs[name].value = (profile[name] ?? []).join("\n");
  setPicture(profile.userImage);
  part(".error").textContent = "";
  part(".choose").onclick = () => chooser.click();
  part(".remove").onclick = () => setPicture(null);
  part(".cancel").onclick = () => dialog.close();
  chooser.onchange = () =>
    attempt("Cannot use that picture.", async () => {
      const [file] = chooser.files;
      chooser.value = "";
      if (file?.size > MOST_PICTURE_BYTES) throw new Error("It is over 32 MiB. Scale it down first.");
      if (file) setPicture(await ask("picture", file));
    });
  part("form").onsubmit = (event) => {
    event.preventDefault();
    for (const name of TEXTS) profile[name] = inputs[name].value.trim();
    for (const name of LISTS) profile[name] = inputs[name].value.split("\n").map((line) => line.trim()).filter(Boolean);
    attempt("Not saved.", async () => {
      await ask(address, JSON.stringify(profile));
      dialog.close();
      onSaved();
    });
  };
  dialog.showModal();
}
