// Draws what structs cost: bars by type, the levels that served the misses, and the working set.
/* global element, faint, section, percent, bytesText, report, structLink */
/* exported drawBars, drawServedBy, drawWorkingSet, workingSetText */
"use strict";

const SHOWN_BARS = 8;

function sized(node, property, share) {
  node.style[property] = `${100 * Math.min(Math.max(share, 0), 1)}%`;
  return node;
}

// The costliest structs, each with the part of its cost that the advice would save.
function drawBars(title, valueOf, savingOf, format) {
  const shown = report.structs.filter(record => valueOf(record) > 0)
    .sort((left, right) => valueOf(right) - valueOf(left)).slice(0, SHOWN_BARS);
  const drawBar = record => sized(element("div", {class: "bar"},
    sized(element("div", {class: "saved"}), "width", (savingOf(record) || 0) / valueOf(record))),
  "width", valueOf(record) / valueOf(shown[0]));
  return shown.length > 0 && section(title,
    element("div", {class: "bars"}, shown.map(record => [
      element("div", {class: "name"}, structLink(record)),
      element("div", {}, drawBar(record)),
      element("div", {class: "number"}, format(valueOf(record))),
    ])),
    shown.some(record => savingOf(record) > 0) && element("p", {class: "legend"},
      element("span", {}, element("span", {class: "swatch saved"}), "what the advice would save")));
}

function drawServedBy(shares) {
  const levels = [["prefetched", "prefetched", 1], ["l2", "L2", 2], ["l3", "L3", 3],
    ["memory", "memory", 5]];
  return shares && section("Where the misses were served",
    element("div", {"class": "stacked", "aria-hidden": true}, levels.map(([key, , heat]) =>
      sized(element("div", {class: `heat-${heat}`}), "width", shares[key]))),
    element("p", {class: "legend"}, levels.map(([key, title, heat]) => element("span", {},
      element("span", {class: `swatch heat-${heat}`}), `${title} ${percent(shares[key])}`))));
}

const workingSetText = size => `${size.at_least ? "\u2265\u00a0" : ""}${bytesText(size.bytes)}`;

// One column for each quarter of the run. The scale is logarithmic, since the caches' sizes are
// powers apart.
function drawWorkingSet(set) {
  if (!set) {
    return null;
  }
  const {size, l2_size: l2Bytes, l3_size: l3Bytes} = report.cache;
  const caches = [["L1", size], ["L2", l2Bytes], ["L3", l3Bytes]].filter(([, bytes]) => bytes > 0);
  const low = size / 8;
  const high = 3 * Math.max(...caches.map(([, bytes]) => bytes),
    ...set.quarters.map(quarter => quarter.bytes));
  const heightOf = bytes => Math.log(Math.max(bytes, low) / low) / Math.log(high / low);
  const emptyText = quarter => quarter.at_least ? "not sampled" : "none";
  const quarterText = quarter => quarter.bytes ? workingSetText(quarter) : emptyText(quarter);
  const fit = {memory: ", more than any cache holds"}[set.fits_in] ||
    (set.fits_in ? `, which fits in ${set.fits_in.toUpperCase()}` : "");
  return section("Working set over the run",
    element("div", {class: "working-set"},
      set.quarters.map(quarter => sized(element("div", {class: "quarter"},
        element("span", {}, quarterText(quarter))),
      "height", heightOf(quarter.bytes))),
      caches.map(([name, bytes]) => sized(element("div", {class: "cache"},
        element("span", {}, `${name} ${bytesText(bytes)}`)), "height", heightOf(bytes)))),
    element("p", {}, faint("The lines used in each quarter of the run, on a logarithmic scale. ",
      `The whole run uses ${workingSetText(set)}${fit}.`)));
}
