// What to do if the other scripts can't run. It is no module, and in the oldest JavaScript, so that it always can.
function onFailure(/** @type {ErrorEvent} */ event) {
  if (/SyntaxError/.test(event.message)) location.replace("basic.html");
  // A script didn't load: the Wi-Fi dropped, or the host was upgraded and the phone has kept only part of the page.
  if (event.target instanceof HTMLScriptElement) setTimeout(reloadOnceTheHostAnswers, 1000);
}

function reloadOnceTheHostAnswers() {
  fetch("event", { method: "POST" }).then(location.reload.bind(location), retry);
}

function retry() {
  setTimeout(reloadOnceTheHostAnswers, 3000);
}

addEventListener("error", onFailure, true);
// The latest thing that the pages need, apart from their syntax.
if (!("CSS" in window && CSS.supports("selector(:is(a))"))) location.replace("basic.html");
