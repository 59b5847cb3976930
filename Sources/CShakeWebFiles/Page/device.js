import { ContactList, makeCard } from "./cards.js";
import { ask, element, fromTemplate, pictureSource, setText, showAvatar } from "./common.js";
import { editProfile } from "./editor.js";
import { Plot } from "./plot.js";

const PEER_WORDS = { sent: "has your profile", matched: "is a match", shaking: "is shaking", notShaking: "is near" };
const MOST_PEERS_SHOWN = 8;

/** The headline, the line under it, and how many of the four steps are reached. */
function describe(progress, prompt) {
  const near = Object.keys(progress.peers).length > 0 ? 1 : 0;
  if (prompt?.needsAnswer) return ["Same code?", "Compare it with the other device. Nothing is sent yet.", 2];
  if (prompt) return ["Checking…", "Waiting for the other person to accept this code.", 2];
  switch (progress.phase) {
    case "seeking":
      return [progress.isShaking ? "Shaking!" : "Matching…", "Looking for whoever shook with you.", 2];
    case "matched":
      return ["It’s a match!", "Exchanging profiles.", 3];
    case "exchanged":
      if (!progress.arrival) return progress.isDelivered ? ["Sent!", "They have your profile.", 4] : ["Matched", "Neither device gives a profile.", 3];
      return progress.isDelivered ? ["Exchanged!", "You each have the other’s profile.", 4] : ["Received!", "You have their profile.", 4];
    case "noMatch":
      return ["No match", progress.advice, 2];
    case "shakeAgain":
      return ["Shake again, now!", "Both of you, at the same time.", near];
    case "failed":
      return ["Not finished", progress.advice, 3];
    default:
      return near ? ["Ready to shake", "Shake both devices at the same time.", 1] : ["Nobody near yet", "Looking for other devices.", 0];
  }
}

/** One device's part of the page. */
export class Device {
  #arrivalShown;
  #peersShown;
  #prompt;

  constructor(index, parent) {
    this.base = `devices/${index}/`;
    this.root = parent.appendChild(fromTemplate("device"));
    this.plot = new Plot(this.part("canvas"));
    this.contacts = new ContactList(this.part(".contacts"), this.base);
    this.part(".shake").onclick = () => ask(this.base + "shake", "");
    this.part(".accept").onclick = () => this.#answer(true);
    this.part(".decline").onclick = () => this.#answer(false);
    this.part(".edit").onclick = () => editProfile(this.base + "profile", () => this.#showOwner());
    this.#showOwner();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  reload() {
    return Promise.all([this.#showOwner(), this.contacts.load()]);
  }

  show({ progress, source, motion }, now) {
    const prompt = progress.prompts.find((each) => each.needsAnswer) ?? progress.prompts[0];
    const [headline, detail, reached] = describe(progress, prompt);
    this.part(".live").dataset.phase = prompt ? "confirm" : progress.phase;
    this.root.classList.toggle("shaking", progress.isShaking);
    setText(this.part(".headline"), headline);
    setText(this.part(".detail"), detail);
    setText(this.part(".source"), source ? `Motion: ${source}` : "No motion sensor");
    setText(this.part(".notice"), progress.notice ?? "");
    [...this.part(".steps").children].forEach((step, index) => step.classList.toggle("reached", index < reached));
    this.plot.add(motion, now);
    this.part(".still").hidden = this.plot.lastTime > 0;
    this.#showPrompt(prompt);
    this.#showPeers(progress.peers);
    this.#showArrival(progress);
  }

  async #showOwner() {
    const { profile, name, initials } = await ask(this.base + "profile");
    this.root.ariaLabel = name;
    setText(this.part(".own-name"), name);
    showAvatar(this.part(".owner .avatar"), initials, pictureSource(profile.userImage));
  }

  #answer(accept) {
    this.part(".shake").focus();
    return ask(this.base + "answer", JSON.stringify({ peer: this.#prompt.peer, accept }));
  }

  #showPrompt(prompt) {
    const isNew = prompt?.needsAnswer && prompt.code !== this.#prompt?.code;
    this.#prompt = prompt;
    this.part(".prompt").hidden = !prompt;
    if (!prompt) return;
    setText(this.part(".code"), `${prompt.code.slice(0, 3)} ${prompt.code.slice(3)}`);
    this.part(".answers").hidden = !prompt.needsAnswer;
    // The group and not its Yes button, so that a key meant for something else can't give consent.
    if (isNew && !document.activeElement.matches("input, textarea")) this.part(".prompt").focus();
  }

  #showPeers(peers) {
    if (this.#peersShown === JSON.stringify(peers)) return;
    this.#peersShown = JSON.stringify(peers);
    const order = Object.keys(PEER_WORDS);
    const sorted = Object.entries(peers).sort(([, a], [, b]) => order.indexOf(a) - order.indexOf(b));
    const items = sorted.slice(0, MOST_PEERS_SHOWN).map(([id, state]) => {
      const item = element("li", `Device ${id.slice(0, 6)} ${PEER_WORDS[state]}`);
      item.dataset.state = state;
      return item;
    });
    if (sorted.length > items.length) items.push(element("li", `and ${sorted.length - items.length} more`));
    this.part(".peers").replaceChildren(...items);
  }

  async #showArrival({ arrival, arrivals }) {
    const wanted = `${arrivals} ${arrival?.contact}`;
    if (this.#arrivalShown === wanted) return;
    this.#arrivalShown = wanted;
    this.contacts.load();
    // The contact may have been deleted since it came.
    const card = arrival && (await ask(`${this.base}contacts/${arrival.contact}`).catch(() => null));
    if (this.#arrivalShown !== wanted) return;
    const badge = arrival?.isNew ? "New contact" : "Met again";
    this.part(".arrival").replaceChildren(...(card ? [makeCard(card, this.base, badge)] : []));
  }
}
