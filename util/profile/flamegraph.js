// Redraws the flame graph from its data, with only the frames that are wide enough to see.
// Names reach the page as text nodes alone.
"use strict";

const LEAST_WIDTH = 0.5;
const CHARACTER_WIDTH = 7.25;

const svg = document.documentElement;
const byId = (id) => document.getElementById(id);
const setting = (name) => svg.getAttribute("data-" + name);
const [above, below, margin, rowHeight] = setting("layout").split(" ").map(Number);
const firstHeight = Number(svg.getAttribute("height"));
const names = byId("names").textContent.split("\n");
const frames = readFrames(byId("data").textContent);
const total = frames[0].weight;
let zoomed = 0;
let matches = [];

// A line is "depth name colour weight base", and callers come before their callees.
function readFrames(text) {
  const all = [];
  const open = [];
  for (const line of text.trim().split("\n")) {
    const [depth, name, colour, weight, base] = line.split(" ");
    const parent = open[depth - 1];
    const frame = {
      index: all.length, depth: +depth, name: +name, colour, weight: +weight, base: +base,
      parent, x: parent ? parent.x + parent.used : 0, used: 0,
    };
    if (parent) parent.used += frame.weight;
    while (open.length > frame.depth) open.pop().next = frame.index;
    open.push(frame);
    all.push(frame);
  }
  for (const frame of open) frame.next = all.length;
  return all;
}

function amount(weight) {
  if (setting("unit") !== "ns") return `${weight.toLocaleString("en-US")} ${setting("unit")}`;
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => weight >= size)
    ?? [1, "ns"];
  return `${(weight / size).toFixed(size > 1 ? 2 : 0)} ${unit}`;
}

const percent = (part, whole) => (100 * part / whole).toFixed(2) + "%";

function describe(frame) {
  let figures = `${amount(frame.weight)}, ${percent(frame.weight, total)}`;
  if (frame.base > 0) {
    const sign = frame.weight >= frame.base ? "+" : "";
    figures += `; ${sign}${percent(frame.weight - frame.base, frame.base)}`;
    figures += ` from ${amount(frame.base)}`;
  } else if (frame.base === 0) {
    figures += "; new";
  }
  return `${names[frame.name]} (${figures})`;
}

function add(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

function drawFrame(parent, frame, x, y, width) {
  const group = add(parent, "g", { "data-frame": frame.index });
  const room = Math.floor((width - 4) / CHARACTER_WIDTH);
  const name = names[frame.name];
  if (frame.index < zoomed) group.classList.add("ancestor");
  add(group, "title").textContent = describe(frame);
  add(group, "rect", {
    x, y, width, height: rowHeight - 1, class: matches[frame.name] ? "match" : frame.colour,
  });
  if (room >= 3) {
    add(group, "text", { x: x + 3, y: y + 11.5 }).textContent =
      name.length > room ? name.slice(0, room - 2) + ".." : name;
  }
}

function draw() {
  const root = frames[zoomed];
  const width = svg.getBoundingClientRect().width - 2 * margin;
  const scale = width / root.weight;
  const visible = [];
  for (let frame = root.parent; frame; frame = frame.parent) visible.push([frame, 0, width]);
  for (let i = zoomed; i < root.next;) {
    const frame = frames[i];
    const isWide = frame.weight * scale >= LEAST_WIDTH;
    if (isWide) visible.push([frame, (frame.x - root.x) * scale, frame.weight * scale]);
    i = isWide ? i + 1 : frame.next;
  }

  const rows = visible.reduce((most, [frame]) => Math.max(most, frame.depth + 1), 0);
  const height = Math.max(firstHeight, above + rows * rowHeight + below);
  const growth = height - svg.getAttribute("height");
  const drawing = document.createDocumentFragment();
  for (const [frame, x, frameWidth] of visible) {
    const y = setting("hangs") ? above + frame.depth * rowHeight
      : height - below - (frame.depth + 1) * rowHeight;
    drawFrame(drawing, frame, margin + x, y, frameWidth);
  }
  byId("frames").replaceChildren(drawing);
  byId("reset").classList.toggle("hidden", !zoomed);
  svg.setAttribute("height", height);
  if (!setting("hangs")) scrollBy(0, growth);
  keepBarsInView();
}

function keepBarsInView() {
  const foot = Math.min(scrollY + innerHeight, svg.getAttribute("height"));
  byId("header").setAttribute("transform", `translate(0 ${scrollY})`);
  byId("footer").setAttribute("transform", `translate(0 ${foot})`);
}

function zoom(index) {
  zoomed = index;
  draw();
}

// C++ names are full of operators, so the text also matches as it stands.
function matcher(text) {
  try {
    const pattern = new RegExp(text);
    return (name) => name.includes(text) || pattern.test(name);
  } catch {
    return (name) => name.includes(text);
  }
}

function search(text) {
  let matched = 0;
  matches = text ? names.map(matcher(text)) : [];
  matches[frames[0].name] = false;
  // A match inside a match has been counted.
  for (let i = 1; text && i < frames.length;) {
    const isMatch = matches[frames[i].name];
    matched += isMatch ? frames[i].weight : 0;
    i = isMatch ? frames[i].next : i + 1;
  }
  const doubt = setting("pruned") ? "at least " : "";
  byId("matched").textContent =
    text && `Matched: ${doubt}${percent(matched, total)} (${amount(matched)})`;
  draw();
}

const frameAt = (event) => frames[event.target.closest("[data-frame]")?.dataset.frame];

byId("frames").addEventListener("click", (event) => zoom(frameAt(event)?.index ?? zoomed));
svg.addEventListener("mouseover", (event) => {
  byId("details").textContent = frameAt(event) ? describe(frameAt(event)) : "";
});
byId("reset").addEventListener("click", () => zoom(0));
byId("search").addEventListener("input", (event) => search(event.target.value));
addEventListener("resize", draw);
addEventListener("scroll", keepBarsInView);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    byId("search").value = "";
    zoomed = 0;
    search("");
  } else if (event.key === "f" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("search").focus();
  }
});

byId("controls").classList.remove("hidden");
byId("search").value = new URLSearchParams(location.search).get("s") ?? "";
search(byId("search").value);
// A few deep stacks would leave the first screen nearly empty.
if (!setting("hangs")) scrollTo(0, firstHeight);
keepBarsInView();
