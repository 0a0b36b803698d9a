// Keeps the live page current. It asks for the page again, and takes over the parts of the feed that differ.
// All markup comes from the server, which has made the journal's text harmless.
const feed = document.getElementById("feed");
const status = document.getElementById("status");
const pause = document.getElementById("pause");
const interval = 1000, patience = 20000; // milliseconds
let paused = false;

// say leaves an unchanged message alone, so that a screen reader does not repeat it.
function say(message) {
  if (status.textContent !== message) status.textContent = message;
}

// merge keeps the parts that are unchanged, and with them the reader's focus and selection. It returns the new entries.
function merge(fresh) {
  const focused = feed.contains(document.activeElement) && document.activeElement;
  const focusedIn = focused && focused.closest("#feed > *")?.id;
  const shown = new Map([...feed.children].map((part) => [part.id, part]));
  const parts = [...fresh.children].map((part) => (shown.get(part.id)?.isEqualNode(part) ? shown.get(part.id) : part));
  for (const part of shown.values()) if (!parts.includes(part)) part.remove();
  parts.forEach((part, i) => {
    if (feed.children[i] !== part) feed.insertBefore(part, feed.children[i] ?? null);
  });
  if (focused && !focused.isConnected) {
    const links = document.getElementById(focusedIn)?.querySelectorAll("a") ?? [];
    ([...links].find((link) => link.href === focused.href) ?? feed).focus({ preventScroll: true });
  }
  return parts.filter((part) => part.matches(".card") && !shown.has(part.id));
}

let note = "Watching for new entries.";

// refresh reports whether there is any use in trying again.
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(patience) });
  if ([401, 403, 404].includes(response.status)) {
    feed.replaceChildren();
    say(response.status === 401 ? "The sign-in has ended. Reload the page to sign in again." : "This is no longer there to see. Reload the page.");
    return false;
  }
  const fresh = response.ok && new DOMParser().parseFromString(await response.text(), "text/html").getElementById("feed");
  if (!fresh) throw new Error(response.statusText);
  if (paused) return true;
  const added = merge(fresh);
  if (added.length > 0) note = `Watching for new entries. The latest is ${added[0].querySelector("header > .id").textContent}.`;
  say(note);
  for (const card of added) card.animate({ borderColor: getComputedStyle(card).getPropertyValue("--accent"), offset: 0 }, 4000);
  return true;
}

pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
  say(paused ? "Paused." : note);
});
pause.hidden = false;
say(note);

for (let more = true; more; ) {
  await new Promise((resolve) => setTimeout(resolve, interval));
  if (paused || document.hidden) continue;
  try {
    more = await refresh();
  } catch {
    if (!paused) say("The server does not answer. Trying again.");
  }
}
pause.hidden = true;
