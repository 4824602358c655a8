// Signs in if the server asks for it, and shows the page that the address names.
import { $, api, handler, showError } from "./common.js";
import { startReview } from "./review.js";
import { startSearch } from "./search.js";

function show(name) {
  for (const page of document.querySelectorAll("main")) page.hidden = page.id !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
}

async function start(headers = {}) {
  const about = await api("about", { method: "GET", headers });
  const first = about.reviews.length ? "review" : about.index ? "search" : "ask";
  const named = () => ["ask", "search", "review"].find((name) => location.hash === `#${name}`) ?? first;
  window.onhashchange = () => show(named());
  startSearch(about.index);
  startReview(about.reviews);
  show(named());
}

$("login-form").onsubmit = handler(() => start({ Authorization: `Bearer ${$("token").value}` }));
start().catch((error) => (error.status === 401 ? show("login") : showError(error.message)));
