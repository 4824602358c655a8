// Asks the server what it offers, and starts each page.
import { startAsk } from "./ask.js";
import { api, handler } from "./common.js";
import { startPages } from "./pages.js";
import { startReview } from "./review.js";
import { startSearch } from "./search.js";

handler(async () => {
  const about = await api("about");
  startPages(about.reviews.length ? "review" : about.index ? "search" : "ask");
  startAsk(about.options);
  startSearch(about.index);
  startReview(about.reviews);
})();
