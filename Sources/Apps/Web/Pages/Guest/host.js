/** The host answered, and said no. */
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
 * Posts to the host, and returns its JSON if it gives any. These are plain requests, since iPhones have refused
 * WebSockets to a host whose certificate was only tapped through.
 * @param {string} path
 * @param {BodyInit} [body]
 * @param {number} [seconds] When to give up.
 * @returns {Promise<any>}
 */
export async function ask(path, body = "", seconds = 30) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), seconds * 1000);
  try {
    const response = await fetch(path, { method: "POST", body, signal: patience.signal });
    const text = await response.text();
    if (!response.ok) throw new Refusal(response.status, text);
    return response.headers.get("Content-Type") === "application/json" ? JSON.parse(text) : null;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Error("Can’t reach the host. Check that you are on its Wi-Fi, or scan its code again.");
  } finally {
    clearTimeout(timer);
  }
}
