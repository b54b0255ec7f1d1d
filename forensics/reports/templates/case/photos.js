// The photos' table and pictures. A photo is its row's number; the rows come gravest first.
const byId = id => document.getElementById(id);
const index = JSON.parse(byId("index").textContent);
const beside = JSON.parse(byId("beside").textContent);
const everyPhoto = index.paths.map((_, photo) => photo);
const columnsOf = kind => index.columns.filter(column => column.kind === kind);
const nameOf = photo => index.paths[photo].split("/").pop();
const hasFailed = photo => index.slots[photo] < 0;

function valueOf(column, photo) {
  const value = column.values[photo];
  return column.words ? column.words[value] : value;
}

function textOf(column, photo) {
  const value = valueOf(column, photo);
  return column.words ? value : value === null ? "" : value.toFixed(2);
}

// Children are nodes or text, never markup, so nothing from a file can become part of the page.
function make(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "image", "rect", "text", "g"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else node.setAttribute(name, value);
  }
  node.append(...children.flat().filter(child => child));
  return node;
}

const meanings = new Map();
for (const word of document.querySelectorAll(".words dt")) {
  meanings.set(`${word.parentNode.dataset.question} ${word.textContent}`, word.nextElementSibling.textContent);
}
const meaningOf = (question, word) => meanings.get(`${question} ${word}`) ?? "";
const badge = (question, word) => word && make("span", { class: "word", "data-word": word, title: meaningOf(question, word) }, word);

const packs = new Map(), loading = new Map();
const addPack = (name, pack) => packs.set(name, pack);

function loadPack(name) {
  if (!loading.has(name)) loading.set(name, new Promise(done => {
    const onerror = () => { byId("lost").hidden = false; done(); };
    document.head.append(make("script", { src: beside[name], onload: done, onerror }));
  }));
  return loading.get(name);
}

// Calls back at once where it can, because a browser does not wait while it prints.
function withPicture(kind, photo, use) {
  const slot = index.slots[photo], size = index.perPack[kind], name = `${kind}-${Math.floor(slot / size)}`;
  if (!packs.has(name) && byId(name)) addPack(name, JSON.parse(byId(name).textContent));
  const deliver = () => use(packs.get(name)?.[slot % size]);
  return packs.has(name) || !beside[name] ? deliver() : loadPack(name).then(deliver);
}
