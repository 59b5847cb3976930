// The whole exchange with a button in place of the shake, for a browser that can't read the other scripts.
// It keeps to the JavaScript of 2017, as Safari 11 and Chrome 58 have it, and so shares no code with them.
(() => {
  const OWN = "shakematch-own-1";
  const folder = /** @type {HTMLScriptElement} */ (document.currentScript).src.replace("basic.js", "");
  /** @type {Record<string, string>} */
  let texts = {};
  let visit = "";
  let shown = "";
  let lastKept = "";

  const find = (/** @type {string} */ selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));
  const pause = (/** @type {number} */ milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const showProblem = (/** @type {{ message: string }} */ problem) => {
    find("#problem").textContent = problem.message;
  };

  /** @param {string} english @param {Record<string, string>} values */
  function t(english, values = {}) {
    return (texts[english] || texts[`${english}_other`] || english).replace(
      /\{\{(\w+)\}\}/g,
      (_, name) => values[name],
    );
  }

  /** @param {string} parent @param {string} tag @param {string} textContent @param {object} properties */
  function add(parent, tag, textContent, properties = {}) {
    return find(parent).appendChild(Object.assign(document.createElement(tag), { textContent }, properties));
  }

  /** @param {string} path @param {BodyInit} body */
  async function ask(path, body = "") {
    const response = await fetch(path, { method: "POST", body }).catch(() => {
      throw new Error(t("Can’t reach the host. Check that you are on its Wi-Fi, or scan its code again."));
    });
    if (response.status === 410) visit = "";
    if (!response.ok) throw new Error(t(await response.text()));
    return response.json().catch(() => null);
  }

  /** @param {(people: IDBObjectStore) => IDBRequest} work @returns {Promise<any>} */
  function withPeople(work) {
    return new Promise((resolve, reject) => {
      const fail = () =>
        reject(
          new Error(t("This browser won’t keep anything. Free some space, or open the address in Safari or Chrome.")),
        );
      const opening = indexedDB.open("shakematch-met-1");
      opening.onupgradeneeded = () =>
        opening.result.createObjectStore("people", { keyPath: "id", autoIncrement: true });
      opening.onerror = fail;
      opening.onsuccess = () => {
        const transaction = opening.result.transaction("people", "readwrite");
        const request = work(transaction.objectStore("people"));
        transaction.oncomplete = () => resolve(request.result);
        transaction.onabort = fail;
      };
    });
  }

  async function showPeople() {
    find("#people").textContent = "";
    for (const { name, vcard } of (await withPeople((people) => people.getAll())).reverse()) {
      const href = URL.createObjectURL(new Blob([vcard], { type: "text/vcard" }));
      add("#people", "h2", name, { dir: "auto" });
      add("#people", "a", t("Save contact"), { href, download: `${name}.vcf`, className: "button primary large" });
      const advice = /iPhone|iPad/.test(navigator.userAgent)
        ? t("Then scroll down and tap Create New Contact. Done doesn’t save it.")
        : t("Then open the file to add it to your contacts.");
      add("#people", "p", advice, { className: "small" });
    }
    if (find("#people").firstChild)
      add("#people", "p", t("Save your contacts before you leave"), { className: "lead" });
  }

  /** @param {import("./status.js").Status} status */
  function show({ words, prompts, choice }) {
    find("#headline").textContent = t(words.headline, words.values);
    find("#detail").textContent = t(words.detail, words.values);
    if (shown === JSON.stringify([prompts, choice])) return;
    shown = JSON.stringify([prompts, choice]);
    find("#controls").textContent = "";
    /** @param {string} label @param {string} action @param {() => object | undefined} body */
    const button = (label, action, body) => {
      const onclick = () => ask(visit + action, JSON.stringify(body())).catch(showProblem);
      const made = add("#controls", "button", label, { className: "large", onclick, disabled: true });
      // A tap that comes sooner was aimed at what stood here before.
      setTimeout(() => made.removeAttribute("disabled"), 500);
    };
    if (choice) add("#controls", "h2", `${t("Your number")} ${choice.number}`);
    for (const { code, needsAnswer, devices } of prompts) {
      add("#controls", "h1", `${code.slice(0, 3)} ${code.slice(3)}`, { className: "code", dir: "ltr" });
      if (needsAnswer) button(devices ? t("Yes, swap") : t("Yes, the same"), "answer", () => ({ code, accept: true }));
      button(t("No"), "answer", () => ({ code, accept: false }));
    }
    if (prompts.length > 0) return;
    if (!choice) return button(t("Press together"), "press", () => undefined);
    add("#controls", "input", "", { type: "tel", placeholder: t("Their number") });
    button(t("Continue"), "pick", () => ({ number: find("#controls input").value }));
  }

  /** @param {string} own */
  async function report(own) {
    if (!visit) visit = `visits/${(await ask("join", own)).pass}/`;
    const status = await ask(`${visit}motion`, new Float64Array([performance.now() / 1000]));
    if (status.phase === "ready")
      status.words.detail = "Press the button at the moment when your partner shakes or presses.";
    if (shown !== JSON.stringify([status.prompts, status.choice])) showProblem({ message: "" });
    show(status);
    if (!status.card) return;
    // If the word that it was kept got lost, the host names the card again.
    if (lastKept !== visit + status.card) {
      const card = await ask(`${visit}cards/${status.card}`);
      const metAt = Date.now();
      Object.assign(card, { metAt, meetings: [{ at: metAt, event: card.event }] });
      await withPeople((people) => people.put(card));
      lastKept = visit + status.card;
    }
    await showPeople();
    await ask(`${visit}cards/${status.card}/kept`);
  }

  /** @param {string} own */
  async function run(own) {
    find("form").hidden = true;
    showPeople().catch(showProblem);
    for (;;) {
      await report(own).catch((problem) => {
        shown = "";
        showProblem(problem);
      });
      await pause(300);
    }
  }

  async function begin() {
    const wanted = navigator.language.split("-")[0];
    const catalogue = await fetch(`${folder}${wanted}.json`).catch(() => null);
    texts = catalogue ? await catalogue.json().catch(() => ({})) : {};
    if (texts.Name) Object.assign(document.documentElement, { lang: wanted, dir: wanted === "ar" ? "rtl" : "ltr" });
    for (const node of document.querySelectorAll("[data-text]")) node.textContent = t(String(node.textContent));
    const kept = JSON.parse(localStorage.getItem(OWN) || "null");
    const { profile } = kept || { profile: { userName: "" } };
    const boxes = () => ["#name", "#email", "#tel"].map((selector) => find(selector).value);
    find("#name").value = profile.userName;
    find("#email").value = (profile.emails || [""])[0];
    find("#tel").value = (profile.phones || [""])[0];
    find("form").hidden = false;
    find("form").onsubmit = (event) => {
      event.preventDefault();
      const [userName, email, phone] = boxes();
      const bytes = [...crypto.getRandomValues(new Uint8Array(32))];
      const secret = kept ? kept.secret : bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
      const emails = [email].concat((profile.emails || []).slice(1));
      const phones = [phone].concat((profile.phones || []).slice(1));
      const nameParts = userName === profile.userName ? profile.nameParts : null;
      const draft = Object.assign({}, profile, { userName, nameParts, emails, phones });
      ask("check", JSON.stringify(draft))
        .then((checked) => {
          const own = JSON.stringify({ secret, profile: checked });
          localStorage.setItem(OWN, own);
          return run(own);
        })
        .catch(showProblem);
    };
    await showPeople();
    if (!folder.includes((await ask("event")).version)) location.reload();
  }

  begin().catch(showProblem);
})();
