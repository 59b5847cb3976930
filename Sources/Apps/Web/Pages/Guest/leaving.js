let isStaying = false;

/** @param {() => boolean} isRisky */
export function warnBeforeLeaving(isRisky) {
  addEventListener("beforeunload", (event) => {
    if (isStaying || !isRisky()) return;
    event.preventDefault();
    // Chrome before version 119 goes by this alone.
    event.returnValue = true;
  });
}

/**
 * Goes to another of the guests' pages, with no warning.
 * @param {string} page
 */
export function goTo(page) {
  isStaying = true;
  location.replace(page);
}

export function reload() {
  isStaying = true;
  location.reload();
}
