// After Back, a browser may show a page just as it was left, with filters typed in that its results do not have.
addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
});
