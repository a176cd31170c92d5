// The address holds all state: the controls in its query, and the open thread or post in its fragment.
const byId = (id) => document.getElementById(id);
const filters = ["site", "case"].map(byId);
const switches = ["open-all", "render-source", "hide-comments"].map(byId);
const [site, hardCase] = filters;
const [openAll, , hideComments] = switches;
const threads = [...document.querySelectorAll(".thread")];
const hasCase = (element, name) => element.dataset.cases.split(" ").includes(name);
let current = null;

function show(address, { scrolls = true } = {}) {
  for (const filter of filters) {
    filter.value = address.searchParams.get(filter.id) ?? "";
    if (filter.selectedIndex < 0) filter.value = "";
  }
  for (const box of switches) box.checked = address.searchParams.has(box.id);
  const target = byId(address.hash.slice(1));
  const left = current;
  current = target?.closest(".thread") ?? null;
  if (target?.matches(".comment")) hideComments.checked = false;

  for (const thread of threads) {
    const isOnSite = !site.value || thread.dataset.site === site.value;
    const isCase = !hardCase.value || hasCase(thread, hardCase.value);
    thread.hidden = !(isOnSite && isCase) && thread !== current;
    thread.open = openAll.checked || thread === current;
    mark(thread, hardCase.value || thread.dataset.pickedFor);
  }
  const matches = threads.filter((thread) => !thread.hidden);
  byId("matches").value = `Showing ${matches.length} of ${threads.length}`;
  byId("no-match").hidden = matches.length > 0;

  if (!scrolls) return;
  if (target) target.scrollIntoView();
  else if (left && !left.hidden) left.scrollIntoView({ block: openAll.checked ? "start" : "center" });
  else if (filters.some((filter) => filter.value)) byId("threads").scrollIntoView();
  else scrollTo(0, 0);
}

function mark(thread, name) {
  for (const post of thread.querySelectorAll("article")) post.classList.toggle("marked", hasCase(post, name));
  for (const chip of thread.querySelectorAll("[data-case]")) chip.classList.toggle("marked", chip.dataset.case === name);
}

function go(fragment, options) {
  const address = new URL(location.href);
  for (const control of [...filters, ...switches]) {
    const value = filters.includes(control) ? control.value : control.checked && "1";
    if (value) address.searchParams.set(control.id, value);
    else address.searchParams.delete(control.id);
  }
  address.hash = fragment;
  show(address, options);
  // Last, because a notebook's frame may forbid it.
  if (address.href !== location.href) history.pushState(null, "", address);
}

for (const filter of filters) filter.addEventListener("change", () => go("threads"));
for (const box of switches) {
  box.addEventListener("change", () => {
    // Keep the reader's place, although the posts above it change their height.
    const place = [...document.querySelectorAll(".thread[open] .post")].find((post) => post.getBoundingClientRect().bottom > 150);
    const top = place?.getBoundingClientRect().top;
    const target = byId(location.hash.slice(1));
    go((target?.matches(".comment") && hideComments.checked ? current : target)?.id ?? "threads", { scrolls: false });
    if (place?.checkVisibility()) scrollBy(0, place.getBoundingClientRect().top - top);
  });
}
byId("clear").addEventListener("click", () => {
  for (const filter of filters) filter.value = "";
  go("threads");
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const thread = event.target.closest(".thread > summary")?.parentElement;
  if ((!link && !thread) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link && !link.matches(".to-list")) return go(link.getAttribute("href").slice(1));
  if (thread && !thread.open) return go(thread.id);
  current = event.target.closest(".thread");
  openAll.checked = false;
  go("");
});

const bar = document.querySelector(".filters");
const measureBar = () => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`);
new ResizeObserver(measureBar).observe(bar);
measureBar();
history.scrollRestoration = "manual";
addEventListener("popstate", () => show(new URL(location.href)));
addEventListener("pageshow", () => show(new URL(location.href)));
