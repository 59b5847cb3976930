import { ask } from "./ask.js";
import { find, showProblem } from "./dom.js";
import { showPortrait } from "./portrait.js";
import { loadOwn, saveOwn } from "./storage.js";

/** @typedef {import("./storage.js").Profile} Profile */

const PHOTO_SIDE = 320;
// The host takes 64 KiB, which is this much base64.
const MOST_PHOTO_CHARACTERS = 87_000;
const MOST_FILE_BYTES = 4 << 20;

/** @type {string | null} */
let photo = null;
/**
 * What the form was filled from. It knows more than the fields show: the parts of the name, and labels.
 * @type {Profile}
 */
let source = {};

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (find(`#${id}`));
}

/** @param {string | null} picture */
function setPhoto(picture) {
  photo = picture;
  showPortrait(find("#portrait"), field("name").value, photo);
  find("#add-photo").hidden = Boolean(photo);
  find("#no-photo").hidden = !photo;
}

/**
 * Everything that will be given is put on show.
 * @param {Profile} profile
 */
function fill(profile) {
  source = profile;
  field("name").value = profile.userName ?? "";
  field("email").value = (profile.emails ?? []).join(", ");
  field("tel").value = (profile.phones ?? []).join(", ");
  field("organization").value = profile.organisation ?? "";
  field("title").value = profile.title ?? "";
  field("url").value = (profile.links ?? []).join(" ");
  field("note").value = profile.note ?? "";
  const hasMore = ["organization", "title", "url", "note"].some((id) => field(id).value);
  find("#more").toggleAttribute("open", hasMore);
}

/** @returns {Profile} */
function draft() {
  const text = (/** @type {string} */ id) => field(id).value.trim();
  const list = (/** @type {string} */ id, /** @type {RegExp} */ separator) => text(id).split(separator);
  // A number may itself hold a comma or a semicolon, before an extension.
  const hasSamePhones = text("tel") === source.phones?.join(", ");
  return {
    userName: text("name"),
    userID: loadOwn()?.profile.userID,
    userImage: photo,
    emails: list("email", /[\s,;]+/),
    phones: hasSamePhones ? source.phones : list("tel", /\s*[,;]\s*/),
    links: list("url", /\s+/),
    organisation: text("organization"),
    title: text("title"),
    note: text("note"),
    nameParts: text("name") === source.userName ? source.nameParts : undefined,
    labels: source.labels,
  };
}

/**
 * A small square JPEG in base64. Drawing it anew leaves its metadata behind, which may hold a location.
 * @param {Blob} file
 */
async function scaled(file) {
  const image = await createImageBitmap(file).catch(() => {
    throw new Error("This phone can’t read that picture. Try a JPEG or PNG.");
  });
  const side = Math.min(image.width, image.height);
  const size = Math.min(side, PHOTO_SIDE);
  const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "#fff";
  context.fillRect(0, 0, size, size);
  context.imageSmoothingQuality = "high";
  context.drawImage(image, (image.width - side) / 2, (image.height - side) / 2, side, side, 0, 0, size, size);
  const versions = [0.85, 0.3].map((quality) => canvas.toDataURL("image/jpeg", quality).split(",")[1]);
  return versions[0].length <= MOST_PHOTO_CHARACTERS ? versions[0] : versions[1];
}

/** @param {File} file */
async function importCard(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error("That file is over 4 MiB. Export only your own card.");
  /** @type {{ profile: Profile, warnings: string[] }} */
  const { profile, warnings } = await ask("import", file);
  fill(profile);
  setPhoto(null);
  showProblem(warnings.join(" "));
  if (!profile.userImage) return;
  setPhoto(await scaled(new Blob([Uint8Array.from(atob(profile.userImage), (byte) => byte.charCodeAt(0))])));
}

/**
 * @param {string} id
 * @param {(file: File) => Promise<void>} use
 */
function onFile(id, use) {
  field(id).onchange = async () => {
    const file = field(id).files?.[0];
    showProblem("");
    if (file) await use(file).catch(showProblem);
    field(id).value = "";
  };
}

onFile("photo", async (file) => setPhoto(await scaled(file)));
onFile("file", importCard);
find("#no-photo").onclick = () => setPhoto(null);
field("name").oninput = () => photo || setPhoto(null);
find("form").onsubmit = async (event) => {
  event.preventDefault();
  try {
    saveOwn(await ask("check", JSON.stringify(draft())));
    location.assign("shake.html");
  } catch (error) {
    showProblem(error);
  }
};

const kept = loadOwn()?.profile ?? {};
fill(kept);
setPhoto(kept.userImage ?? null);
