// A key acts on the thought that has the focus, or that holds what has it.
addEventListener("keydown", (event) => {
  const thought = event.target.closest?.(".tended");
  if (!thought || event.repeat || event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/.test(event.key)) return;
  const items = [...document.querySelectorAll(".item")];
  const step = { n: 1, b: -1 }[event.key];
  if (step) items[items.indexOf(thought.closest(".item")) + step]?.focus();
  else thought.querySelector(".tend")?.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
});
