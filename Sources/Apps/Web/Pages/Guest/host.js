import { ask } from "./ask.js";
import { find, setText } from "./dom.js";
import { goTo, reload } from "./leaving.js";
import { isApple } from "./phone.js";

/** The name of the folder that this script came from. */
const VERSION = import.meta.url.split("/").slice(-2)[0];

/** Shows the event's name. The phone keeps this page for good, so it also asks whether there is a newer one. */
export async function greetHost() {
  /** @type {{ title?: string, version: string }} */
  const { title, version } = await ask("event", "", 3);
  setText(find("#event"), title ?? "shakematch");
  if (version === VERSION) return;
  reload();
  await new Promise(() => {});
}

/**
 * Android keeps no page under a certificate's warning, so with the host gone it would lose this one for an error.
 * @param {string} page
 */
export async function goToIfItLoads(page) {
  if (!isApple) await greetHost();
  goTo(page);
}
