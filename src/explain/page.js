"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const SVG_TAGS = ["svg", "g", "path", "rect", "text", "polyline", "marker"];

// Strings among the children become text nodes, so nothing in the data is ever read as markup.
function make(tag, attributes = {}, ...children) {
  const isDrawn = SVG_TAGS.includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") node.onclick = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) node.append(child);
  return node;
}

const pane = (...children) => make("div", { class: "pane" }, ...children);
const note = (text) => make("p", { class: "note" }, text);
const line = (margin, text, kind = "") => make("div", { class: `line ${kind}` }, make("small", {}, margin), text);

// Marks `nodes`, and nothing else within `parent`.
function choose(parent, nodes) {
  for (const node of parent.querySelectorAll(".chosen")) node.classList.remove("chosen");
  for (const node of nodes) node.classList.add("chosen");
}

function passes(kernel) {
  const list = make("div", { class: "pane list" });
  const listing = pane();
  let last = [];
  for (const pass of kernel.passes) {
    const before = last;
    const after = pass.text === undefined ? last : pass.text.trimEnd().split("\n");
    const total = (column) => pass.changes.reduce((sum, change) => sum + change[column], 0);
    const counts = pass.changes?.length ? `+${total(3)} \u2212${total(1)}` : "";
    const button = make("button", { class: pass.text ? "" : "idle" }, pass.name, make("small", {}, counts));
    button.onclick = () => {
      choose(list, [button]);
      const remark = note(pass.text ? pass.summary : `${pass.summary} Here it changed nothing.`);
      remark.classList.add("summary");
      listing.replaceChildren(make("div", {}, remark, difference(before, after, pass.changes ?? [])));
      listing.querySelector(".added, .removed")?.scrollIntoView({ block: "nearest" });
    };
    list.append(button);
    last = after;
  }
  list.firstChild.click();
  return [list, listing];
}

function difference(before, after, changes) {
  const lines = [];
  let done = 0;
  const keepUntil = (end) => after.slice(done, end).forEach((text) => lines.push(line("", text)));
  for (const [gone, goneCount, come, comeCount] of changes) {
    keepUntil(come);
    before.slice(gone, gone + goneCount).forEach((text) => lines.push(line("\u2212", text, "removed")));
    after.slice(come, come + comeCount).forEach((text) => lines.push(line("+", text, "added")));
    done = Math.max(done, come + comeCount);
  }
  keepUntil(after.length);
  return lines;
}

// Blocks stand in the order in which a wave meets them. Edges that skip ahead bend right, and loops left.
function controlFlow(kernel) {
  const left = 170;
  const width = 190;
  const height = 26;
  const pitch = 48;
  const arrow = make("marker", { id: "arrow", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" });
  arrow.setAttribute("markerUnits", "userSpaceOnUse");
  arrow.append(make("path", { d: "M0 1 L7 4 L0 7 Z" }));
  const drawing = make("svg", { width: 2 * left + width, height: kernel.blocks.length * pitch }, arrow);
  const text = make("pre");
  const edge = (from, to) => {
    if (to === from + 1) return `M${left + width / 2} ${from * pitch + height + 1} v${pitch - height - 1}`;
    const bend = Math.min(200, 30 + 14 * Math.abs(to - from));
    const [x, reach] = to > from ? [left + width, bend] : [left, -bend];
    const start = from * pitch + height - 6;
    const end = to * pitch + 8;
    return `M${x} ${start} C${x + reach} ${start} ${x + reach} ${end} ${x} ${end}`;
  };
  kernel.blocks.forEach((block, index) => {
    const kind = block.diverges ? "diverges" : "";
    for (const succ of block.succs) {
      drawing.append(make("path", { class: kind, d: edge(index, succ), "marker-end": "url(#arrow)" }));
    }
    const branch = block.diverges ? ", divergent branch" : block.succs.length > 1 ? ", uniform branch" : "";
    const node = make("g", { class: `block ${kind}`, transform: `translate(${left} ${index * pitch + 1})` });
    node.append(make("rect", { width, height, rx: 4 }), make("text", { x: 10, y: 17 }, `b${index}${branch}`));
    node.onclick = () => {
      choose(drawing, [node]);
      text.textContent = block.text;
    };
    drawing.append(node);
    if (index === 0) node.onclick();
  });
  return [pane(note("At a divergent branch, the lanes of one wave may part. Click a block."), drawing), pane(text)];
}

function pressure(kernel) {
  const peak = (counts) => counts.reduce((most, count) => Math.max(most, count), 0);
  const highest = peak(kernel.plots.map((plot) => peak(plot.vgprs)));
  const top = 1.08 * Math.max(highest, kernel.steps.find(([, vgprs]) => vgprs >= highest)?.[1] ?? 0, 1);
  const width = 620;
  const height = 190;
  const y = (count) => height - (count / top) * height;
  const curve = (counts, kind) => {
    const points = counts.map((count, index) => `${(index / Math.max(1, counts.length - 1)) * width},${y(count)}`);
    return make("polyline", { class: kind, points: points.join(" ") });
  };
  const steps = () => kernel.steps.filter(([, vgprs]) => vgprs <= top).flatMap(([waves, vgprs]) => [
    make("path", { class: "step", d: `M0 ${y(vgprs)} h${width}` }),
    make("text", { x: width + 6, y: y(vgprs) + 4 }, `${vgprs}: ${waves} waves`),
  ]);
  const plots = kernel.plots.slice(1).flatMap((after, index) => {
    const before = kernel.plots[index];
    const change = (bank) => `${peak(before[bank])} \u2192 ${peak(after[bank])}`;
    const drawing = make("svg", { viewBox: `0 0 ${width + 110} ${height + 2}` }, steps());
    drawing.append(make("path", { d: `M0 0 V${height} H${width}` }));
    drawing.append(curve(before.vgprs, "before"), curve(after.vgprs, "after"));
    return [make("h2", {}, `${after.stage}: at most ${change("vgprs")} VGPRs, ${change("sgprs")} SGPRs`), drawing];
  });
  const remarks = kernel.remarks.map((text) => make("p", { class: /reverted|rolled back/.test(text) ? "reverted" : "" }, text));
  const legend = note("Live VGPRs along the kernel, before each stage (dashed) and after it. Each rule is a step of occupancy.");
  return [pane(legend, plots), pane(make("h2", {}, "What was kept or reverted, and why"), remarks)];
}

function bundles(kernel) {
  const slots = kernel.bundles.some((bundle) => bundle.some((inst) => inst.slot === 4)) ? "xyzwt" : "xyzw";
  const rows = kernel.bundles.map((bundle, index) => {
    const states = [0, ...bundle.map((inst) => inst.state)].join(" \u2192 ");
    const row = make("tr", {}, make("th", {}, `${index}`), make("td", {}, states));
    for (let slot = 0; slot < slots.length; ) {
      const inst = bundle.find((inst) => inst.slot === slot);
      row.append(inst ? make("td", { class: "full", colspan: inst.width }, inst.text) : make("td"));
      slot += inst?.width ?? 1;
    }
    return row;
  });
  const heading = make("tr", {}, ["", "states", ...slots].map((name) => make("th", {}, name)));
  const legend = note("A row for each bundle. The states are those of `wavelift dfa`, as its slots fill from the left.");
  return [pane(legend, make("table", {}, heading, rows))];
}

function source(kernel) {
  const panes = [pane(), pane()];
  const groups = new Map();
  const add = (side, node, key) => {
    panes[side].append(node);
    if (!groups.has(key)) return;
    const group = groups.get(key);
    group[side].push(node);
    node.classList.add("linked");
    node.onclick = () => {
      panes.forEach((parent, index) => choose(parent, group[index]));
      group[1 - side][0]?.scrollIntoView({ block: "nearest" });
    };
  };
  for (const { key } of kernel.code) if (key) groups.set(key, [[], []]);
  panes[0].append(note("Click a line on either side to find its partners."));
  for (const row of kernel.source) add(0, line(`${row.line}`, row.text), row.key);
  for (const row of kernel.code) {
    const node = line("", row.text.padEnd(56));
    node.append(make("small", { title: row.origin ?? "" }, row.origin?.split("/").at(-1) ?? ""));
    add(1, node, row.key);
  }
  return panes;
}

const VIEWS = [
  { name: "passes", title: "Passes", draw: passes },
  { name: "flow", title: "Control flow", draw: controlFlow },
  { name: "pressure", title: "Register pressure", draw: pressure, needs: "plots" },
  { name: "bundles", title: "Bundles", draw: bundles, needs: "bundles" },
  { name: "source", title: "Source and code", draw: source },
];

// The address ends in the name of the view, so a link or a reload keeps it.
function show() {
  const kernel = data.kernels[document.getElementById("kernel").selectedIndex];
  const views = VIEWS.filter((view) => !view.needs || kernel[view.needs].length > 0);
  const chosen = views.find((view) => `#${view.name}` === location.hash) ?? views[0];
  const tab = (view) => make("button", { class: view === chosen ? "chosen" : "", onclick: () => (location.hash = view.name) }, view.title);
  const { stats } = kernel;
  const figures = [
    [stats.vgprs, "VGPRs"], [stats.agprs, "AGPRs"], [stats.sgprs, "SGPRs"], [stats.occupancy, "waves"],
    [stats.lds_bytes, "bytes of LDS"], [stats.scratch_bytes, "bytes of scratch"], [stats.code_bytes, "bytes of code"],
  ];
  const known = figures.filter(([count]) => count > 0).map((figure) => figure.join(" "));
  document.title = `${stats.name} on ${data.target}`;
  document.getElementById("stats").textContent = [data.target, ...known].join(" \u00b7 ");
  document.getElementById("views").replaceChildren(...views.map(tab));
  document.getElementById("view").replaceChildren(...chosen.draw(kernel));
}

for (const kernel of data.kernels) document.getElementById("kernel").append(make("option", {}, kernel.stats.name));
document.getElementById("kernel").onchange = window.onhashchange = show;
show();
