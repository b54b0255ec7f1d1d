// The list: its filters, search and order, opening a photo, and printing.
const AT_ONCE = 50, MOST_BUTTONS = 10, MOST_PRINTED = 500, MOST_PLATES = 100;
const BY_CONCERN = -2, BY_NAME = -1;  // Other orders are columns, by their place.
const listed = index.columns.filter(column => column.is_listed && column.kind !== "reason");
const collator = new Intl.Collator(undefined, { numeric: true });
const scopes = [
  ["need a second look", photo => photo < index.flagged],
  ["in all", () => true],
  ["failed", hasFailed],
].map(([name, holds]) => ({ name, holds, count: everyPhoto.filter(holds).length }));
const [SECOND_LOOK, ALL, FAILED] = scopes;
const state = { scope: index.flagged ? SECOND_LOOK : ALL, chosen: new Map(), sort: BY_CONCERN, sign: 1 };
let shown = [], searchable, scrolled = 0;

// What every path starts with says nothing about any one of them.
const root = index.paths.reduce((common, path) => {
  while (!path.startsWith(common)) common = common.replace(/[^/]*\/?$/, "");
  return common;
}, index.paths[0].replace(/[^/]*$/, ""));
const plain = text => text.normalize("NFC").toLowerCase();

function matching() {
  const terms = plain(byId("search").value).split(/\s+/).filter(term => term);
  if (terms.length) searchable ??= everyPhoto.map(photo =>
    plain([index.paths[photo].slice(root.length), ...index.columns.filter(c => c.words).map(c => valueOf(c, photo))].join("\n")));
  const has = (photo, term) => searchable[photo].includes(term)
    || (term.length > 5 && index.hashes[photo].startsWith(term)) || (term.includes("/") && plain(index.paths[photo]).includes(term));
  const chosen = [...state.chosen];
  return everyPhoto.filter(photo => state.scope.holds(photo)
    && chosen.every(([column, code]) => column.values[photo] === code) && terms.every(term => has(photo, term)));
}

function sorted(photos) {
  if (state.sort === BY_CONCERN) return photos;
  const column = listed[state.sort];
  if (!column) {
    const names = everyPhoto.map(nameOf);
    return photos.sort((a, b) => state.sign * collator.compare(names[a], names[b]));
  }
  const ranks = new Map(column.words && [...column.words].sort(collator.compare).map((word, at) => [word, at]));
  const key = photo => column.words ? ranks.get(valueOf(column, photo)) : valueOf(column, photo) ?? -1e30;
  return photos.sort((a, b) => state.sign * (key(a) - key(b)));
}

function rowOf(photo) {
  const picture = make("td", { class: "picture" });
  withPicture("thumbnails", photo, src => src && picture.append(make("img", { src, alt: "" })));
  const hasSeveral = columnsOf("verdict").length > 1;
  const reasons = columnsOf("reason").filter(column => valueOf(column, photo)).map(column =>
    make("p", {}, hasSeveral && make("b", {}, `${column.title}. `), valueOf(column, photo)));
  const file = make("td", { class: "file" }, make("a", { href: `#photo-${photo}` }, nameOf(photo)),
    make("small", {}, index.paths[photo].slice(root.length).replace(/[^/]*$/, "")),
    reasons, make("code", { class: "quiet" }, index.hashes[photo]));
  const cells = listed.map((column, at) => {
    const text = hasFailed(photo) ? (at ? "" : "failed") : textOf(column, photo);
    return make("td", { "data-title": column.title }, column.kind === "verdict" || text === "disagrees" ? badge(column.title, text) : text);
  });
  return make("tr", { onclick: () => { if (getSelection().isCollapsed) location.hash = `photo-${photo}`; } }, picture, file, cells);
}

function showUpTo(count) {
  const body = byId("photos").tBodies[0];
  body.append(...shown.slice(body.rows.length, count).map(rowOf));
  byId("more").hidden = body.rows.length === shown.length;
}

const repainters = [];
function refresh() {
  shown = sorted(matching());
  byId("photos").tBodies[0].replaceChildren();
  showUpTo(AT_ONCE);
  const scope = state.scope === SECOND_LOOK ? ": those that need a second look" : "";
  const calm = !index.flagged && shown.length === everyPhoto.length ? " None needs a second look." : "";
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${everyPhoto.length.toLocaleString("en")} photos${scope}.${calm}`;
  for (const repaint of repainters) repaint();
}

function chip(count, word, isOn, change, more) {
  const button = make("button", { "data-word": word, onclick: () => { change(); refresh(); }, ...more }, make("b", {}, count.toLocaleString("en")), " ", word);
  repainters.push(() => button.ariaPressed = isOn());
  return button;
}

// A count is of the whole case, so choosing one looks at the whole case too.
function choose(column, code) {
  state.scope = ALL;
  if (code < 0 || state.chosen.get(column) === code) state.chosen.delete(column);
  else state.chosen.set(column, code);
}

function facetOf(column) {
  const counts = column.words.map(() => 0);
  for (const code of column.values) counts[code] += 1;
  const codes = counts.map((_, code) => code).filter(code => column.words[code]);
  const isNamed = code => !meaningOf(column.title, column.words[code]);
  const names = codes.filter(isNamed).sort((a, b) => collator.compare(column.words[a], column.words[b]));
  const inMenu = names.length > MOST_BUTTONS ? names : [];
  const place = code => [...meanings.keys()].indexOf(`${column.title} ${column.words[code]}`);
  const defined = codes.filter(code => !isNamed(code)).sort((a, b) => place(a) - place(b));
  const buttons = [...(inMenu.length ? [] : names), ...defined].map(code => chip(
    counts[code], column.words[code], () => state.chosen.get(column) === code, () => choose(column, code),
    { title: meaningOf(column.title, column.words[code]) }));
  const menu = make("select", { "aria-label": column.title, onchange: () => { choose(column, +menu.value); refresh(); } },
    make("option", { value: -1 }, `Any of ${inMenu.length}`), inMenu.map(code => make("option", { value: code }, `${column.words[code]} (${counts[code]})`)));
  repainters.push(() => menu.value = inMenu.includes(state.chosen.get(column)) ? state.chosen.get(column) : -1);
  return [column.title, [inMenu.length && menu, ...buttons]];
}

const scopeButtons = scopes.filter(scope => scope.count || scope !== FAILED).map(scope => chip(
  scope.count, scope.name, () => state.scope === scope && !state.chosen.size,
  () => { state.scope = scope; state.chosen.clear(); byId("search").value = ""; }));
byId("facets").append(...[["Photos", scopeButtons], ...columnsOf("verdict").map(facetOf)].map(([title, buttons]) =>
  make("div", { class: "facet", role: "group", "aria-label": title }, make("span", {}, title), make("div", {}, buttons))));

function sortBy(sort) {
  const first = listed[sort]?.kind === "number" ? -1 : 1;
  Object.assign(state, { sign: state.sort === sort ? -state.sign : first, sort });
  refresh();
}
const orders = [[BY_CONCERN, "Concern"], [BY_NAME, "File"], ...listed.map((column, at) => [at, column.title])];
byId("sort").append(...orders.map(([value, title]) => make("option", { value }, `Sort: ${title}`)));
byId("sort").onchange = event => sortBy(+event.target.value);
repainters.push(() => byId("sort").value = state.sort);
byId("photos").tHead.append(make("tr", {}, make("td"), orders.slice(1).map(([sort, title]) => {
  const heading = make("th", {}, make("button", { onclick: () => sortBy(sort) }, title));
  repainters.push(() => heading.ariaSort = state.sort !== sort ? null : state.sign > 0 ? "ascending" : "descending");
  return heading;
})));

byId("search").oninput = () => {
  if (state.scope === SECOND_LOOK) state.scope = ALL;  // A file that is sought should be found.
  refresh();
};
byId("more").onclick = () => showUpTo(byId("photos").tBodies[0].rows.length + 2 * AT_ONCE);

function route() {
  const photo = +(location.hash.match(/^#photo-(\d+)$/)?.[1] ?? -1), isOpen = photo in index.paths;
  const wasOpen = byId("list").hidden;
  if (isOpen && !wasOpen) scrolled = scrollY;
  byId("list").hidden = isOpen;
  byId("view").hidden = !isOpen;
  byId("opened").replaceChildren(...(isOpen ? [sheetOf(photo).node] : []));
  if (!isOpen) {
    const target = byId(location.hash.slice(1));
    if (wasOpen) scrollTo(0, target ? target.offsetTop : scrolled);
    return;
  }
  const at = shown.indexOf(photo);
  byId("place").textContent = at < 0 ? "" : `${at + 1} of ${shown.length}`;
  for (const [id, other] of [["previous", shown[at - 1]], ["next", shown[at + 1]]]) {
    byId(id).disabled = other === undefined;
    byId(id).onclick = () => location.replace(`#photo-${other}`);
  }
  scrollTo(0, 0);
}
byId("back").onclick = () => { location.hash = ""; };
addEventListener("hashchange", route);
addEventListener("keydown", event => {
  const id = { Escape: "back", ArrowLeft: "previous", ArrowRight: "next" }[event.key];
  if (id && byId("list").hidden && !event.altKey && !event.target.matches("select")) byId(id).click();
});

// Paper gets the list as it is filtered, and a page for each photo in it that needs a second look.
function prepareToPrint() {
  if (byId("list").hidden) return [];
  showUpTo(MOST_PRINTED);
  const flagged = shown.filter(photo => SECOND_LOOK.holds(photo) && !hasFailed(photo));
  const plates = flagged.slice(0, MOST_PLATES).map(sheetOf);
  byId("plates").replaceChildren(...plates.map(plate => plate.node));
  const rows = byId("photos").tBodies[0].rows.length;
  byId("printed").textContent = rows < shown.length || plates.length < flagged.length
    ? `Printed: the first ${rows} rows, and pages for the first ${plates.length} photos that need a second look. Filter the list to print others.` : "";
  return loading.values();
}
addEventListener("beforeprint", prepareToPrint);
addEventListener("afterprint", () => byId("plates").replaceChildren());
byId("print").onclick = async () => {
  await Promise.all(prepareToPrint());
  print();
};

refresh();
route();
