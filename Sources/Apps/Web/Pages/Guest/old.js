// Not a module, and in the oldest JavaScript: it must run in a browser that can't read the other scripts.
addEventListener("error", (event) => {
  if (event.error instanceof SyntaxError || /SyntaxError/.test(event.message)) location.replace("basic.html");
});
if (!("noModule" in document.createElement("script"))) location.replace("basic.html");
