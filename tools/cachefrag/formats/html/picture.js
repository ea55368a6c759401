// Draws a layout as rows of one cache line each, with its fields to scale.
/* global element, exact, counted, percent */
/* exported heatScales, drawLayout, drawLegend, usesOf */
"use strict";

const BITS_PER_BYTE = 8;
const LANE_HEIGHT_PX = 40; // --lane-height

const usesOf = field => field.loads + field.stores + field.escapes;

// A field's heat is the number of `steps` that its share reaches.
const heatScales = {
  visits: {
    title: "share of visits",
    steps: [Number.MIN_VALUE, 0.05, 0.2, 0.5, 0.8],
    shares: () => field => field.visit_share || 0,
  },
  accesses: {
    title: "accesses, against the busiest field",
    steps: [Number.MIN_VALUE, 0.01, 0.05, 0.2, 0.5],
    shares: record => {
      const most = record.fields.reduce((highest, field) => Math.max(highest, usesOf(field)), 1);
      return field => usesOf(field) / most;
    },
  },
};

// Where each block lies, in bits. Alternatives in a union get lanes of their own.
function placeBlocks(blocks) {
  const laneEnds = [];
  return blocks
    .map(block => {
      const begin = block.offset * BITS_PER_BYTE + (block.bit_offset || 0);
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

function drawLine(blocks, begin, lineBits, sizeBits) {
  const place = (node, from, to, lane) => {
    const left = Math.max(from - begin, 0);
    node.style.left = `${100 * left / lineBits}%`;
    node.style.width = `${100 * (Math.min(to - begin, lineBits) - left) / lineBits}%`;
    node.style.top = `${lane * LANE_HEIGHT_PX}px`;
    return node;
  };
  const bytes = element("div", {class: "bytes"},
    place(element("div", {class: "hole"}), begin, sizeBits, 0),
    blocks.map(block => place(
      element("div", block.attributes,
        element("span", {}, block.name.replace(/^m_(?=.)/, ""))),
      block.begin, block.end, block.lane)));
  const lanes = blocks.reduce((most, block) => Math.max(most, block.lane + 1), 1);
  bytes.style.height = `${lanes * LANE_HEIGHT_PX}px`;
  return element("div", {class: "line"}, element("span", {}, `${begin / BITS_PER_BYTE}`), bytes);
}

// `layout` is the struct or its suggestion; `looks` maps a field's name to {heat, isPinned, field}.
function drawLayout(title, layout, bases, looks, lineBytes) {
  const lineBits = lineBytes * BITS_PER_BYTE;
  const sizeBits = layout.size * BITS_PER_BYTE;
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
  ]);
  const rows = [];
  let open = [];
  let next = 0;
  let previous = -1;
  for (const line of tellingLines(blocks, sizeBits, lineBits)) {
    if (line > previous + 1) {
      rows.push(element("div", {class: "skipped"}, counted(line - previous - 1, "more line")));
    }
    open = open.filter(block => block.end > line * lineBits);
    while (next < blocks.length && blocks[next].begin < (line + 1) * lineBits) {
      open.push(blocks[next++]);
    }
    rows.push(drawLine(open, line * lineBits, lineBits, sizeBits));
    previous = line;
  }
  return element("figure", {},
    element("figcaption", {}, element("strong", {}, title), " ", element("span", {class: "faint"},
      `${counted(layout.size, "byte")}, ${counted(Math.ceil(sizeBits / lineBits), "line")}`)),
    element("div", {"role": "img", "aria-label": `${title} layout; the table of fields lists it`},
      rows));
}

function drawLegend(scale) {
  const key = (kind, text) => element("span", {}, element("span", {class: `swatch ${kind}`}), text);
  return [
    key("heat-0", "none"),
    scale.steps.map((step, index) =>
      key(`heat-${index + 1}`, index ? `${percent(step)}+` : `<${percent(scale.steps[1])}`)),
    key("hole", "hole"),
    key("pinned", "pinned"),
  ];
}
