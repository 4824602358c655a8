// Which of Ask, Search and Review shows. Each keeps its own address, scroll position and error.

const pages = Object.fromEntries([...document.querySelectorAll("main")].map((main) => [main.id, { main, error: "", scroll: 0 }]));
const link = (name) => document.querySelector(`nav a[href*="#${name}"]`);
const nameIn = (hash) => Object.keys(pages).find((name) => hash.split("?")[0] === `#${name}`);
let current = nameIn(location.hash) ?? "ask";

export const currentPage = () => current;

export function showError(message, page = current) {
  pages[page].error = message;
  const { error } = pages[current];
  Object.assign(document.getElementById("error"), { textContent: error, hidden: !error });
}

function show(name) {
  const isNew = pages[name].main.hidden;
  current = name;
  for (const [each, { main }] of Object.entries(pages)) {
    main.hidden = each !== name;
    link(each).ariaCurrent = each === name ? "page" : null;
  }
  showError(pages[name].error);
  if (isNew) scrollTo(0, pages[name].scroll);
}

/** As a click on the page's link does, but at once, and with no event. */
export function goTo(name) {
  if (name === current) return;
  [pages[current].scroll, link(current).hash] = [scrollY, location.hash];
  history.pushState(null, "", link(name).hash);
  show(name);
}

/** Shows the page that the address names, now and whenever it changes. */
export function startPages(first) {
  const follow = () => {
    if (!nameIn(location.hash)) history.replaceState(history.state, "", `#${first}`);
    show(nameIn(location.hash));
  };
  addEventListener("popstate", () => (pages[current].scroll = scrollY));
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    if (nameIn(hash) === current) link(current).hash = nameIn(location.hash) === current ? location.hash : hash;
    follow();
  });
  follow();
}
