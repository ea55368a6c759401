// Draws a stretch of memory before and after a split or a pool, with the objects that it holds.
/* global element, faint, counted, report */
/* exported drawSplit, drawPool */
"use strict";

const POINTER_BYTES = 8;
const OBJECTS_BEFORE = 3;
const MIN_STRETCH_LINES = 4;
const MAX_DRAWN_PARTS = 300; // more would be thinner than a pixel
const SCATTERED_SPACING = 2; // only a picture: the true gaps are not known

const partKinds = {
  hot: "hot fields",
  cold: "cold fields",
  pointer: "pointer to the cold part",
  object: "object",
  overhead: "allocator's overhead",
  other: "other data",
};

// An object's `parts` are {kind, offset, size}, and repeat at every `stride`.
function drawStretch({title, note, stride, parts}, spanBytes) {
  const count = Math.ceil(spanBytes / stride);
  const place = (kind, offset, size) => {
    const node = element("div", {class: `part-${kind}`});
    node.style.left = `${100 * offset / spanBytes}%`;
    node.style.width = `${100 * size / spanBytes}%`;
    return node;
  };
  const drawn = count * parts.length > MAX_DRAWN_PARTS ? place(parts[0].kind, 0, spanBytes) :
    Array.from({length: count}, (_, index) =>
      parts.map(part => place(part.kind, index * stride + part.offset, part.size)));
  const stretch = element("div", {"class": "stretch", "role": "img", "aria-label": note}, drawn);
  stretch.style.setProperty("--line-width", `${100 * report.cache.line_size / spanBytes}%`);
  return element("figure", {},
    element("figcaption", {}, element("strong", {}, title), " ", faint(note)), stretch);
}

function drawStretches(stretches) {
  const lineBytes = report.cache.line_size;
  const lines =
    Math.max(Math.ceil(OBJECTS_BEFORE * stretches[0].stride / lineBytes), MIN_STRETCH_LINES);
  const kinds = new Set(stretches.flatMap(({parts}) => parts.map(part => part.kind)));
  return element("div", {class: "stretches"},
    stretches.map(stretch => drawStretch(stretch, lines * lineBytes)),
    element("p", {class: "legend"}, [...kinds].map(kind =>
      element("span", {}, element("span", {class: `swatch part-${kind}`}), partKinds[kind])),
    element("span", {}, `Each bar is ${counted(lines, "cache line")}.`)));
}

const everyText = bytes => `one object every ${counted(bytes, "byte")}`;

// With the allocator's overhead, where the census knows it.
const allocatedBytes = record =>
  Math.max(record.size, Math.round(record.peak_bytes / record.peak_objects) || 0);

const overheadOf = (record, stride) => (stride > record.size ?
  [{kind: "overhead", offset: record.size, size: stride - record.size}] : []);

function drawSplit(record, finding) {
  const hot = new Set(finding.hot_fields);
  const stride = finding.form === "array" ? record.size : allocatedBytes(record);
  const hotParts = record.fields.filter(field => hot.has(field.name))
    .map(({offset, size}) => ({kind: "hot", offset, size}));
  const hotBytes = finding.size - POINTER_BYTES;
  return drawStretches([
    {title: "Now", note: everyText(stride), stride, parts:
      [{kind: "cold", offset: 0, size: record.size}, ...hotParts, ...overheadOf(record, stride)]},
    {title: "Hot parts", note: everyText(finding.size), stride: finding.size, parts: [
      {kind: "hot", offset: 0, size: hotBytes},
      {kind: "pointer", offset: hotBytes, size: POINTER_BYTES}]},
    {title: "Cold parts", note: `${counted(finding.cold_size, "byte")} each, elsewhere`,
      stride: finding.cold_size, parts: [{kind: "cold", offset: 0, size: finding.cold_size}]},
  ]);
}

function drawPool(record, finding) {
  const taken = allocatedBytes(record);
  const stride = finding.scattered ? SCATTERED_SPACING * taken : taken;
  return drawStretches([
    {title: "Now", stride,
      note: finding.scattered ? "scattered; the gaps are not to scale" : everyText(taken),
      parts: [{kind: "object", offset: 0, size: record.size}, ...overheadOf(record, taken),
        ...(finding.scattered ? [{kind: "other", offset: taken, size: stride - taken}] : [])]},
    {title: "In a pool", note: everyText(finding.size), stride: finding.size,
      parts: [{kind: "object", offset: 0, size: finding.size}]},
  ]);
}
