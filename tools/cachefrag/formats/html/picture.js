// Draws a layout as rows of one cache line each, with its fields to scale.
/* global element, faint, sum, exact, counted, percent, report */
/* exported heatScales, linesOf, drawLayout, drawLegend, fitLabels */
"use strict";

const BITS_PER_BYTE = 8;
const LANE_HEIGHT_PX = 64; // --lane-height

const usesOf = field => field.loads + field.stores + field.escapes;

// A field's heat is the number of `steps` that its share reaches. A scale of cost is not to make
// much of a struct that hardly misses.
const heatScales = {
  visits: {
    title: "share of visits",
    steps: [Number.MIN_VALUE, 0.05, 0.2, 0.5, 0.8],
    isCost: true,
    suits: record => record.fields.some(field => field.visit_share > 0),
    shares: () => field => field.visit_share || 0,
  },
  time: {
    title: "share of its waiting time",
    steps: [Number.MIN_VALUE, 0.02, 0.1, 0.25, 0.5],
    isCost: true,
    suits: record => record.fields.some(field => field.wait_share > 0),
    shares: record => {
      const total = sum(record.fields, field => field.wait_share);
      return field => field.wait_share / total;
    },
  },
  accesses: {
    title: "accesses, against the busiest field",
    steps: [Number.MIN_VALUE, 0.01, 0.05, 0.2, 0.5],
    suits: () => true,
    shares: record => {
      const most = record.fields.reduce((highest, field) => Math.max(highest, usesOf(field)), 1);
      return field => usesOf(field) / most;
    },
  },
};

// How many lines the named fields lie on. Of a long one, only the start is taken to be used.
function linesOf(layout, names, startBytes) {
  const lineBytes = report.cache.line_size;
  const lines = new Set();
  for (const field of layout.fields.filter(one => names.has(one.name))) {
    const first = startBytes + field.offset;
    lines.add(Math.floor(first / lineBytes));
    if (field.size > 0 && field.size <= lineBytes) {
      lines.add(Math.floor((first + field.size - 1) / lineBytes));
    }
  }
  return lines.size;
}

// Where each block lies, in bits from the start of the first line. Alternatives in a union get
// lanes of their own.
function placeBlocks(blocks, startBytes) {
  const laneEnds = [];
  return blocks
    .map(block => {
      const begin = (startBytes + block.offset) * BITS_PER_BYTE + (block.bit_offset || 0);
      return {...block, begin, end: begin + (block.bit_width || block.size * BITS_PER_BYTE)};
    })
    .filter(block => block.end > block.begin)
    .sort((left, right) => left.begin - right.begin)
    .map(block => {
      const free = laneEnds.findIndex(end => end <= block.begin);
      const lane = free < 0 ? laneEnds.length : free;
      laneEnds[lane] = block.end;
      return {...block, lane};
    });
}

// The lines on which something starts or ends. Only these tell anything, however long an array is.
function tellingLines(blocks, sizeBits, lineBits) {
  const lines = new Set([0, Math.max(Math.ceil(sizeBits / lineBits) - 1, 0)]);
  for (const block of blocks) {
    lines.add(Math.floor(block.begin / lineBits)).add(Math.floor((block.end - 1) / lineBits));
  }
  for (const line of [...lines]) {
    if (lines.has(line + 2)) {
      lines.add(line + 1);
    }
  }
  return [...lines].sort((left, right) => left - right);
}

function drawLine(blocks, begin, lineBits, startBits, endBits) {
  const lanes = blocks.reduce((most, block) => Math.max(most, block.lane + 1), 1);
  // A block reaches down to the next alternative, so that only holes are hatched.
  const laneBelow = block => blocks.reduce((lane, other) =>
    (other.lane > block.lane && other.begin < block.end && block.begin < other.end ?
      Math.min(lane, other.lane) : lane), lanes);
  const place = (node, from, to, lane, endLane) => {
    const left = Math.max(from - begin, 0);
    node.style.left = `${100 * left / lineBits}%`;
    node.style.width = `${100 * (Math.min(to - begin, lineBits) - left) / lineBits}%`;
    node.style.top = `${lane * LANE_HEIGHT_PX}px`;
    node.style.height = `${(endLane - lane) * LANE_HEIGHT_PX}px`;
    return node;
  };
  const bytes = element("div", {class: "bytes"},
    place(element("div", {class: "hole"}), startBits, endBits, 0, lanes),
    blocks.map(block => place(element("div", block.attributes, element("span", {}, block.name)),
      block.begin, block.end, block.lane, laneBelow(block))));
  bytes.style.height = `${lanes * LANE_HEIGHT_PX}px`;
  const offset = Math.max(begin - startBits, 0) / BITS_PER_BYTE;
  return element("div", {class: "line"}, element("span", {}, `${offset}`), bytes);
}

// `layout` is the struct or its suggestion; `looks` maps a field's name to {heat, isPinned, field}.
function drawLayout(title, layout, {bases, looks, hotNames, startBytes}) {
  const lineBits = report.cache.line_size * BITS_PER_BYTE;
  const startBits = startBytes * BITS_PER_BYTE;
  const endBits = startBits + layout.size * BITS_PER_BYTE;
  const blocks = placeBlocks([
    ...bases.map(base => ({...base, attributes: {class: "block base", title: base.name}})),
    ...layout.fields.map(position => {
      const {heat, isPinned, field} = looks.get(position.name);
      return {...position, attributes: {
        "class": `block heat-${heat}${isPinned ? " pinned" : ""}`,
        "data-field": field.name,
        "title": `${field.name}: ${field.type}\n${counted(position.size, "byte")} at ` +
          `${position.offset}\n${exact(field.loads)} loads, ${exact(field.stores)} stores`,
      }};
    }),
  ], startBytes);
  const rows = [];
  let open = [];
  let next = 0;
  let previous = -1;
  for (const line of tellingLines(blocks, endBits, lineBits)) {
    if (line > previous + 1) {
      rows.push(element("div", {class: "skipped"}, counted(line - previous - 1, "more line")));
    }
    open = open.filter(block => block.end > line * lineBits);
    while (next < blocks.length && blocks[next].begin < (line + 1) * lineBits) {
      open.push(blocks[next++]);
    }
    rows.push(drawLine(open, line * lineBits, lineBits, startBits, endBits));
    previous = line;
  }
  return element("figure", {},
    element("figcaption", {}, element("strong", {}, title), " ",
      faint(`${counted(layout.size, "byte")} on ${counted(Math.ceil(endBits / lineBits), "line")}`,
        hotNames.size > 0 && `, the hot fields on ${linesOf(layout, hotNames, startBytes)}`)),
    element("div", {
      "class": "layout", "role": "img",
      "aria-label": `${title} layout; the table of fields lists it`,
    }, rows));
}

function drawLegend(scale) {
  const key = (kind, text) => element("span", {}, element("span", {class: `swatch ${kind}`}), text);
  return [
    key("heat-0", "none"),
    ...scale.steps.map((step, index) =>
      key(`heat-${index + 1}`, index ? `${percent(step)}+` : `<${percent(scale.steps[1])}`)),
    key("hole", "hole"),
    key("pinned", "pinned"),
  ];
}

// A label never wraps. Where it is too long, it runs along the longer side of its block.
function fitLabels(root) {
  const labels = [...root.querySelectorAll(".block > span")];
  labels.forEach(label => label.classList.remove("upright"));
  labels.filter(label => label.scrollWidth > label.clientWidth &&
    label.parentNode.clientWidth < label.parentNode.clientHeight)
    .forEach(label => label.classList.add("upright"));
}
