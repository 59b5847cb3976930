import { t } from "./language.js";

const TOO_LARGE = 413;

/** The server answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Sends a request, and returns the answer if it is JSON. These are plain requests, since iPhones have refused
 * WebSockets to a host whose certificate was only tapped through.
 * @param {string} path
 * @param {BodyInit} [body] Makes it a POST.
 * @param {number} [seconds] When to give up.
 * @returns {Promise<any>}
 */
export async function ask(path, body, seconds = 30) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  try {
    const response = await fetch(path, { method: body === undefined ? "GET" : "POST", body, signal: timeout.signal });
    const text = await response.text();
    if (response.status === TOO_LARGE)
      throw new Refusal(TOO_LARGE, t("That is too large. Make it shorter or smaller."));
    if (!response.ok) throw new Refusal(response.status, t(text));
    return response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
  } catch (error) {
    // Each page has its own advice for a server that is gone.
    throw error instanceof Refusal ? error : new Error(t(document.body.dataset.unreachable ?? ""));
  } finally {
    clearTimeout(timer);
  }
}
