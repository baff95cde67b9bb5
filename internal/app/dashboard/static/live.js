// @ts-check
// Keeps a page up to date. Only the parts that changed are replaced, so what someone is typing stays.

/** @type {WeakMap<Element, string>} What the server last sent for each part. */
const sent = new WeakMap();

/** @param {Element} part */
function adopt(part) {
  sent.set(part, part.outerHTML);
  for (const time of part.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  }
}

/** @param {HTMLElement} main @param {HTMLElement} fresh */
function merge(main, fresh) {
  const parts = [...fresh.children];
  for (const old of [...main.children]) {
    if (!parts.some((part) => part.id === old.id)) old.remove();
  }
  parts.forEach((part, i) => {
    const old = document.getElementById(part.id);
    if (old && sent.get(old) === part.outerHTML) return;
    adopt(part);
    part.toggleAttribute("open", old?.hasAttribute("open") ?? false);
    old?.remove();
    main.insertBefore(part, main.children[i] ?? null);
  });
  main.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
}

/** @param {HTMLElement} main @param {HTMLElement} status */
async function follow(main, status) {
  for (let version = ""; main.hasAttribute("data-live"); await new Promise((next) => setTimeout(next, 1000))) {
    if (document.hidden) continue;
    const response = await fetch(location.href, { headers: { "If-None-Match": version } }).catch(() => null);
    status.textContent = response?.ok || response?.status === 304 ? "live" : "not connected";
    const page = response?.ok ? await response.text().catch(() => "") : "";
    const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("main");
    if (fresh) {
      version = response?.headers.get("ETag") ?? "";
      merge(main, fresh);
    }
  }
  status.textContent = "";
}

document.addEventListener("submit", (event) => {
  const question = event.target instanceof HTMLElement && event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

const main = document.querySelector("main");
const link = document.getElementById("link");
if (main && link) {
  [...main.children].forEach(adopt);
  follow(main, link);
}
