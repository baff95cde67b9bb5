// @ts-check
// Keeps a page up to date, and keeps what a person has typed. Every page also works without this script, if it is loaded again by hand.

const shortestPause = 1000;
// A page that is slow to make is asked for less often, so that asking takes about a fifth of the server's time.
const pausePerRequest = 4;
// These attributes are set here or by the person, and the server's copy of the page has no say in them.
const ownAttributes = ["open", "aria-busy", "aria-invalid", "aria-describedby"];

/**
 * Shows each time in the reader's own zone.
 * @param {ParentNode} page
 * @returns {void}
 */
function localise(page) {
  for (const time of page.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  }
}

/**
 * Returns what two nodes must share for one to be updated into the other.
 * @param {Node} node
 * @returns {string}
 */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute("id") ?? ""}` : node.nodeName;
}

/**
 * Makes a node like a fresh copy, in place. So the focus, the typed text, and what is opened or scrolled all stay as they are.
 * @param {Node} old
 * @param {Node} fresh
 * @returns {void}
 */
function update(old, fresh) {
  if (old.isEqualNode(fresh) || old instanceof HTMLTextAreaElement) return;
  if (old instanceof Element && fresh instanceof Element) {
    updateAttributes(old, fresh);
    updateChildren(old, fresh);
  } else {
    old.nodeValue = fresh.nodeValue;
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @returns {void}
 */
function updateAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (ownAttributes.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/**
 * @param {Element} old
 * @param {Element} fresh
 * @returns {void}
 */
function updateChildren(old, fresh) {
  // A complaint is in the answer to a form alone, and stays until the person moves on.
  const unused = [...old.childNodes].filter((node) => !(node instanceof Element && node.classList.contains("complaint")));
  for (const wanted of [...fresh.childNodes]) {
    // White space is matched only where it stands, so that it never has an element with an id passed over.
    const reach = wanted instanceof Element && wanted.hasAttribute("id") ? unused.length : 1;
    const index = unused.slice(0, reach).findIndex((node) => keyOf(node) === keyOf(wanted));
    if (index < 0) {
      old.insertBefore(wanted, unused[0] ?? null);
      continue;
    }
    const passed = unused.splice(0, index + 1);
    update(passed[index], wanted);
    passed.slice(0, index).forEach((node) => node.remove());
  }
  unused.forEach((node) => node.remove());
}

/**
 * Puts back what was typed on an earlier page, such as a half-written answer beside one that has been sent.
 * @param {ParentNode} page
 * @returns {void}
 */
function restoreTyping(page) {
  for (const field of page.querySelectorAll("textarea")) {
    field.value ||= sessionStorage.getItem(field.id) ?? "";
  }
}

/**
 * Asks for the page again and again, for as long as it says that it can change.
 * @param {HTMLElement} main
 * @param {HTMLElement} status
 * @returns {Promise<void>}
 */
async function follow(main, status) {
  let version = "";
  while (main.dataset.live !== undefined) {
    const started = performance.now();
    if (!document.hidden) {
      const latest = await refresh(main, version).catch(() => null);
      version = latest ?? version;
      status.textContent = latest === null ? "not connected" : (main.dataset.live ?? "");
    }
    const pause = Math.max(shortestPause, pausePerRequest * (performance.now() - started));
    await new Promise((next) => setTimeout(next, pause));
  }
}

/**
 * Brings the page up to date, and returns the version that it then has.
 * @param {HTMLElement} main
 * @param {string} version
 * @returns {Promise<string>}
 */
async function refresh(main, version) {
  const response = await fetch(main.dataset.address ?? location.href, { headers: { "If-None-Match": version } });
  if (response.status === 304) return version;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!response.ok || !fresh) throw new Error(response.statusText);
  localise(fresh);
  update(main, fresh);
  restoreTyping(main);
  document.title = page.title;
  return response.headers.get("ETag") ?? "";
}

/**
 * @param {SubmitEvent} event
 * @returns {void}
 */
function onSubmit(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  const question = event.submitter?.dataset.confirm;
  if (form.hasAttribute("aria-busy") || (question && !confirm(question))) {
    event.preventDefault();
    return;
  }
  form.setAttribute("aria-busy", "true");
  sessionStorage.setItem("sent", form.querySelector("textarea")?.id ?? "");
}

/**
 * Drops the second click of a double click. By then, the next page may have another goal's button in the same place.
 * @param {MouseEvent} event
 * @returns {void}
 */
function onClick(event) {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
}

/**
 * @param {Event} event
 * @returns {void}
 */
function onInput(event) {
  if (event.target instanceof HTMLTextAreaElement) sessionStorage.setItem(event.target.id, event.target.value);
}

/**
 * Frees the buttons of a page that the browser brings back from its history.
 * @returns {void}
 */
function onShow() {
  document.querySelectorAll("form[aria-busy]").forEach((form) => form.removeAttribute("aria-busy"));
}

document.addEventListener("submit", onSubmit);
document.addEventListener("click", onClick);
document.addEventListener("input", onInput);
window.addEventListener("pageshow", onShow);

const main = document.querySelector("main");
const link = document.getElementById("link");
if (main && link) {
  const hasComplaint = main.querySelector(".complaint") !== null;
  if (hasComplaint) {
    // The address is still that of the form's action, and to load it again would send the form again.
    history.replaceState(null, "", main.dataset.address);
  } else if (main.dataset.address) {
    // The words that were last sent have arrived, and need no keeping.
    sessionStorage.removeItem(sessionStorage.getItem("sent") ?? "");
  }
  sessionStorage.removeItem("sent");
  localise(main);
  restoreTyping(main);
  follow(main, link);
}
