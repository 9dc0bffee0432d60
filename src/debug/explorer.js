// Draws `data`. Every piece of the shader enters the page as a text node.

const nav = document.querySelector("nav");
const main = document.querySelector("main");
const mainFile = data.files[0]?.name ?? "";
const place = (line, file) => `${file}:${line}`;

// What can light up. An item has an element, the source lines that it comes from and, for a name, a key.
const items = [];

function add(parent, tag, attributes = {}, text = "") {
  const isDrawing = ["svg", "g", "rect", "text", "path", "title"].includes(tag);
  const element = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.textContent = text;
  return parent.appendChild(element);
}

function pick(places, key) {
  const scrolled = new Set();
  for (const item of items) {
    const isPicked = item.key ? item.key === key : item.places.some((each) => places.includes(each));
    item.element.classList.toggle(item.key ? "named" : "picked", isPicked);
    const pane = isPicked && item.element.closest(".text, .graphs");
    if (pane && !scrolled.has(pane)) {
      scrolled.add(pane);
      const top = item.element.getBoundingClientRect().top - pane.getBoundingClientRect().top;
      if (top < 0 || top > pane.clientHeight - 20) pane.scrollTop += top - 40;
    }
  }
}

function pickable(element, places, key) {
  items.push({ element, places, key });
  element.onclick = (event) => {
    event.stopPropagation();
    pick(places, key);
  };
}

// A source name is the same value in every column. A number is one only within its `scope`.
function addLine(pane, text, places, scope, attributes) {
  const line = add(pane, "div", { class: "line", ...attributes });
  pickable(line, places);
  const pattern = scope ? /([%$&^][^\s()[\]]+|@\d+)/ : /([A-Za-z_]\w*)/;
  text.split(pattern).forEach((piece, index) => {
    if (index % 2 === 0) return line.append(piece);
    if (piece.startsWith("@")) return add(line, "span", { class: "note" }, piece);
    const name = piece.match(/^[%$&]?([A-Za-z_][\w.]*)/)?.[1];
    pickable(add(line, "span", scope ? { class: "value" } : {}, piece), places, name ?? scope + piece);
  });
}

function addColumn(title, subtitle, isShown) {
  const section = add(main, "section", { "data-name": title });
  const header = add(section, "header", { title: subtitle });
  add(header, "b", {}, title);
  add(header, "small", {}, subtitle);
  const button = add(nav, "button", {}, title);
  const show = (isShown) => {
    section.hidden = !isShown;
    button.setAttribute("aria-pressed", isShown);
  };
  button.onclick = () => show(section.hidden);
  show(isShown);
  const body = add(section, "div", { class: "body" });
  return [add(body, "div", { class: "text" }), body, section];
}

function addSource({ name, text }, index) {
  const [pane, , section] = addColumn(name.split(/[/\\]/).pop(), name, index === 0);
  section.classList.add("source");
  text.split(/\r\n|\r|\n/).forEach((line, at) => addLine(pane, line, [place(at + 1, name)], "", { "data-number": at + 1 }));
}

// A line of IR is where its last `@` says, or else where the line that it is indented under is.
function addStage(stage, index) {
  const isShown = location.hash ? location.hash.slice(1).split(",").includes(stage.name) : stage.level !== "Hir";
  const [pane, body] = addColumn(stage.name, `${stage.microseconds ?? 0} µs. ${stage.summary}`, isShown);
  const [enclosing, placesOfLines] = [[], []];
  let scope = "";
  for (const marked of stage.lines) {
    const text = marked.slice(1);
    if (marked[0] === "-") {
      add(pane, "div", { class: "line removed" }, text);
      continue;
    }
    const indent = text.search(/\S/);
    while (enclosing.length && enclosing.at(-1).indent >= indent) enclosing.pop();
    if (indent === 0) scope = `${index} ${text}`;
    let own = { line: 0, file: mainFile, ...enclosing.at(-1), indent };
    const places = [];
    for (const note of text.matchAll(/ @(?:(\d+)|\((\d+) "?([^")]*)"?\))/g)) {
      const found = { line: note[1] ?? note[2], file: note[3] ?? own.file, indent };
      if (note.index + note[0].length === text.length) own = found;
      else places.push(place(found.line, found.file));
    }
    if (own.line && !/^\s*\^/.test(text) && indent >= 0) places.push(place(own.line, own.file));
    enclosing.push(own);
    placesOfLines.push(places);
    addLine(pane, text, places, scope || " ", marked[0] === "+" ? { class: "line added" } : {});
  }
  const graphs = stage.graphs.filter((graph) => graph.blocks.length > 1);
  const drawings = graphs.length && add(body, "div", { class: "graphs" });
  graphs.forEach((graph) => addGraph(drawings, graph, placesOfLines));
}

function addGraph(pane, { heading, blocks }, placesOfLines) {
  const [width, height, across, down, margin] = [34, 18, 46, 34, 26];
  const most = (measure) => blocks.reduce((most, block) => Math.max(most, measure(block)), 0);
  const [x, y] = [(block) => margin + block.column * across, (block) => 2 + block.row * down];
  const byNumber = new Map(blocks.map((block) => [block.number, block]));
  const side = most(x) + width + margin;
  add(pane, "div", {}, heading.match(/&\S*/)?.[0] ?? heading);
  const svg = add(pane, "svg", { width: side, height: most(y) + height + 4 });
  for (const block of blocks) {
    for (const next of block.successors.map((number) => byNumber.get(number))) {
      const [x1, y1, x2, y2] = [x(block) + width / 2, y(block) + height, x(next) + width / 2, y(next)];
      // An edge that skips rows goes around the blocks between.
      const [via1, via2] = next.row - block.row > 1 ? [side, side] : [x1, x2];
      const forward = `M${x1} ${y1} C${via1} ${y1 + down / 3} ${via2} ${y2 - down / 3} ${x2} ${y2}`;
      const back = `M${x(block)} ${y1 - height / 2} C0 ${y1} 0 ${y2} ${x(next)} ${y2 + height / 2}`;
      add(svg, "path", next.row > block.row ? { d: forward } : { d: back, class: "back" });
    }
  }
  for (const block of blocks) {
    const node = add(svg, "g");
    add(node, "rect", { x: x(block), y: y(block), width, height, rx: 4 });
    add(node, "text", { x: x(block) + width / 2, y: y(block) + 13 }, `^${block.number}`);
    pickable(node, placesOfLines.slice(block.first, block.first + block.count).flat());
  }
}

// `origins` covers the last lines, which are the functions.
function addSpirv(text, origins) {
  const [pane] = addColumn("SPIR-V", "The module.", true);
  const lines = text.trimEnd().split("\n");
  lines.forEach((line, index) => {
    const origin = origins?.[index - lines.length + origins.length];
    addLine(pane, line.trim(), origin ? [place(origin[1], origin[0])] : [], "spirv");
  });
}

function addSwitch(label, classWhenOff) {
  const input = add(add(nav, "label"), "input", { type: "checkbox", checked: "" });
  input.after(label);
  input.onchange = () => document.body.classList.toggle(classWhenOff, !input.checked);
}

document.title = `${mainFile} in nanoshade`;
document.querySelector("#messages").textContent = data.messages;
data.files.filter((file, index) => data.files.findIndex((other) => other.name === file.name) === index).forEach(addSource);
data.stages.forEach(addStage);
if (data.spirv) addSpirv(data.spirv, data.origins);
addSwitch("diffs", "no-diffs");
addSwitch("graphs", "no-graphs");
const idle = add(nav, "details", {}, data.idle.join(", "));
add(idle, "summary", {}, `${data.idle.length} passes changed nothing`);
