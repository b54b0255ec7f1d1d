// One photo's own view. The picture's units are the photo's pixels.
const MOST_MAGNIFIED = 16;

function viewer(sheet) {
  const [width, height] = sheet.size;
  const placed = ([left, top, right, bottom]) =>
    ({ x: left * width, y: top * height, width: (right - left) * width, height: (bottom - top) * height });
  const image = (href, box, more) => make("image", { href, preserveAspectRatio: "none", ...placed(box), ...more });
  const whole = [0, 0, 1, 1];
  const heat = make("image", { ...placed(whole), preserveAspectRatio: "none", filter: "url(#heat)", class: "layer" });
  const marks = make("g", { class: "marks" }, sheet.marks.flatMap(([box, caption], at) => [
    make("rect", { ...placed(box), class: at && caption !== sheet.marks[0][1] ? "other" : "" }),
    make("text", { x: box[0] * width, y: box[1] * height, dy: box[1] < 0.05 ? "1.1em" : "-.3em" }, caption),
  ]));
  const details = sheet.details.map(([box, href]) => image(href, box, { class: "detail" }));
  const svg = make("svg", { role: "img", "aria-label": "The photo" }, image(sheet.picture, whole), details, heat, marks);
  svg.style.aspectRatio = `${width} / ${height}`;
  const scaleNote = make("span", { class: "quiet scale" });
  let zoom = 1, centre = [width / 2, height / 2];
  const fitted = () => Math.min(svg.clientWidth / width, svg.clientHeight / height) || 480 / Math.max(width, height);

  function show(wanted = zoom, point = centre) {
    zoom = Math.max(1, Math.min(wanted, MOST_MAGNIFIED / fitted()));
    const sides = [width / zoom, height / zoom], scale = zoom * fitted();
    centre = point.map((at, axis) => Math.max(sides[axis] / 2, Math.min(at, sheet.size[axis] - sides[axis] / 2)));
    svg.setAttribute("viewBox", [centre[0] - sides[0] / 2, centre[1] - sides[1] / 2, ...sides].join(" "));
    svg.classList.toggle("zoomed", zoom > 1);
    svg.classList.toggle("magnified", scale > 1.5);
    marks.setAttribute("font-size", 13 / scale);
    marks.setAttribute("stroke-width", 3 / scale);
    scaleNote.textContent = `${Math.round(100 * scale)}%`;
  }

  function zoomAt(event, factor) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    show(zoom * factor, [x, y].map((at, axis) => at + (centre[axis] - at) / factor));
  }
  svg.ondblclick = event => zoomAt(event, 2);
  svg.onwheel = event => {
    if (zoom === 1 && event.deltaY > 0) return;  // Let the page scroll.
    event.preventDefault();
    zoomAt(event, event.deltaY < 0 ? 1.25 : 0.8);
  };
  svg.onpointerdown = start => {
    const from = centre, scale = zoom * fitted();
    svg.setPointerCapture(start.pointerId);
    svg.onpointermove = now => show(zoom, [from[0] - (now.clientX - start.clientX) / scale, from[1] - (now.clientY - start.clientY) / scale]);
  };
  svg.onlostpointercapture = () => { svg.onpointermove = null; };

  const layers = make("select", { "aria-label": "Map to lay over the photo" },
    make("option", {}, "No map"), sheet.layers.map(([name]) => make("option", {}, `Map: ${name}`)));
  function showLayer(number) {
    layers.selectedIndex = number;
    heat.style.display = number ? "" : "none";
    if (number) heat.setAttribute("href", sheet.layers[number - 1][1]);
  }
  layers.onchange = () => showLayer(layers.selectedIndex);
  showLayer(sheet.marks.length && sheet.layers.length ? 1 : 0);

  const button = (label, onclick, more) => make("button", { onclick, ...more }, label);
  const closeUps = sheet.details.map(([box], at) => button(`Zoom to ${sheet.marks[at][1].toLowerCase()}`, () => {
    const { x, y, width: across, height: down } = placed(box);
    showLayer(0);  // The tint would hide the pixels.
    show(Math.max(1 / fitted(), Math.min(width / across, height / down)), [x + across / 2, y + down / 2]);
  }));
  const outlines = make("input", { type: "checkbox", checked: "", onchange: () => { marks.style.display = outlines.checked ? "" : "none"; } });
  const tools = make("div", { class: "tools" },
    button("−", () => show(zoom / 2), { "aria-label": "Zoom out" }), button("+", () => show(zoom * 2), { "aria-label": "Zoom in" }),
    button("Fit", () => show(1)), scaleNote, sheet.layers.length && layers,
    sheet.marks.length && make("label", {}, outlines, " Marks"), closeUps);
  const note = [
    sheet.details.length ? "The close-ups have every pixel; the rest is a reduced copy." : "This is a reduced copy.",
    sheet.layers.length ? "On a map, red is suspect." : "",
    sheet.layers.length && !sheet.marks.length ? "Here the maps show only each cue's best lead, which was not convincing." : "",
  ];
  const printed = sheet.details.map(([, src], at) => make("figure", {}, make("img", { src, alt: "" }), sheet.marks[at][1]));
  show();
  new ResizeObserver(() => show()).observe(svg);
  return [svg, tools, make("small", { class: "zoom-note" }, note.join(" ")), make("div", { class: "closeups" }, printed)];
}

function linesOf(question, { title, note, lines }) {
  const rows = lines.map(([name, outcome, text]) =>
    make("tr", {}, make("th", { scope: "row" }, name), make("td", {}, badge(question, outcome), text)));
  return make("section", {}, make("h3", {}, title), note && make("p", {}, note), make("table", {}, make("tbody", {}, rows)));
}

function sheetOf(photo) {
  const reasons = new Map(columnsOf("reason").map(column => [column.title, valueOf(column, photo)]));
  const answers = hasFailed(photo)
    ? make("p", {}, badge("", "failed"), " ", reasons.get("Failed"))
    : columnsOf("verdict").map(column => {
      const word = valueOf(column, photo), why = reasons.get(column.title) || meaningOf(column.title, word);
      return make("p", {}, make("b", {}, `${column.title} `), badge(column.title, word), " ", why);
    });
  const others = index.columns.filter(column => ["text", "number"].includes(column.kind) && textOf(column, photo));
  const lines = [["Path", "", index.paths[photo]], ["SHA-256", "", make("code", {}, index.hashes[photo])],
    ...others.map(column => [column.title, "", textOf(column, photo)])];
  const looking = make("div", { class: "looking" });
  const facts = make("div", {}, make("div", { class: "answers" }, answers), linesOf("", { title: "This file", lines }));
  const ready = withPicture("sheets", photo, sheet => {
    if (sheet) {
      looking.append(...viewer(sheet));
      facts.append(...sheet.sections.map(section => linesOf("History", section)));
    } else withPicture("thumbnails", photo, src => looking.append(src ? make("img", { src, alt: "" }) : "There is no picture of this file."));
  });
  const node = make("article", { class: "sheet" }, make("h2", {}, nameOf(photo)), make("div", { class: "sides" }, looking, facts));
  return { node, ready };
}
