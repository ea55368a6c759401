// Shows one struct in full.
/* global element, code, faint, section, table, numberColumn, figures, codeList, sum, drawPlace */
/* global drawLines, compact, exact, percent, counted, bytesText, wrappable, allFields */
/* global report, records, hasSamples, hasTime, missesOf, hasNamesake, structLink */
/* global heatScales, linesOf, drawLayout, drawLegend, drawFinding, drawNoAdvice, drawOrder */
/* global drawPins, drawPinCost, drawServedBy, drawWorkingSet, workingSetText */
/* global waitColumn, missesColumn, drawAllocationSites */
/* exported drawStruct, drawOutside */
"use strict";

// With fewer misses than either, no field of a struct is worth calling hot.
const MIN_HOT_MISSES = 1000;
const MIN_HOT_SHARE_OF_MISSES = 0.001;
const SHOWN_NAMESAKES = 8;

let preferredScale = "visits";

const byName = fields => new Map(fields.map(field => [field.name, field]));

// Where objects start within a line, as {offset, visit_share}, the commonest first.
const startsOf = record => (record.line_starts && record.line_starts.length > 0 ?
  record.line_starts : [{offset: 0, visit_share: 1}]);

const hardlyMisses = record => hasSamples && record.findings.length === 0 &&
  missesOf(record) < Math.max(MIN_HOT_MISSES, MIN_HOT_SHARE_OF_MISSES * report.misses);

function drawFigures(record) {
  const {suggestion} = record;
  const hasVisits = "lines_per_visit" in record;
  const saving = suggestion && suggestion.misses_before > 0 &&
    1 - suggestion.misses_after / suggestion.misses_before;
  return figures([
    hasTime && ["Time waiting for it", percent(record.wait_share)],
    missesOf(record) > 0 && ["L1 misses, estimated", compact(missesOf(record))],
    saving > 0 && ["With the new order", `\u2212${percent(saving)}`],
    record.saving_without_pins > 0 && missesOf(record) > 0 && ["Without its pins",
      `\u2212${percent(Math.min(record.saving_without_pins / missesOf(record), 1))}`],
    "peak_bytes" in record && [`Heap, for ${compact(record.peak_objects)} at their peak`,
      bytesText(record.peak_bytes)],
    record.working_set && ["Working set", workingSetText(record.working_set)],
    hasVisits && ["Lines per visit (fewest)",
      `${record.lines_per_visit.toFixed(1)} (${record.fewest_lines_per_visit.toFixed(1)})`],
    hasVisits && ["Fetched bytes used", percent(record.used_share)],
    ["Accesses", compact(record.count)],
    !hasSamples && ["Difference score", compact(record.difference_score)],
  ]);
}

function looksOf(record, scale) {
  const shareOf = scale.shares(record);
  const pinned = new Set(record.pinned.flatMap(pin => pin.fields));
  const hottest = scale.isCost && hardlyMisses(record) ? 1 : scale.steps.length;
  return new Map(record.fields.map(field => [field.name, {
    field,
    heat: Math.min(scale.steps.filter(step => shareOf(field) >= step).length, hottest),
    isPinned: pinned.has(field.name),
  }]));
}

// The start at which the new order saves most lines, since that shows why it is advised.
function tellingStart(record, hotNames) {
  const saved = ({offset}) => (record.suggestion ?
    linesOf(record, hotNames, offset) - linesOf(record.suggestion, hotNames, offset) : 0);
  return startsOf(record).reduce((best, start) => (saved(start) > saved(best) ? start : best));
}

function drawChoice(label, options, value) {
  const select = element("select", {}, options.map(([key, text]) =>
    element("option", {value: key}, text)));
  select.value = value;
  return {select, label: element("label", {}, label, select)};
}

function drawStraddling(record) {
  const starts = startsOf(record);
  const aligned = sum(starts.filter(start => start.offset === 0), start => start.visit_share);
  return percent(aligned) !== "100%" && element("p", {class: "faint note"},
    `In ${percent(1 - aligned)} of the visits the object starts inside a line, `,
    "so fields that lie close together can straddle two.");
}

function drawPictures(record) {
  const names = Object.keys(heatScales).filter(name => heatScales[name].suits(record) ||
    (name === "visits" && hardlyMisses(record)));
  const scale = drawChoice("Heat: ", names.map(name => [name, heatScales[name].title]),
    names.includes(preferredScale) ? preferredScale : names[0]);
  const hotCold = record.findings.find(finding => finding.kind === "hot-cold");
  const hotNames = new Set(hotCold ? hotCold.fields : []);
  const start = drawChoice("Object starts at: ", startsOf(record).map(one =>
    [one.offset, `byte ${one.offset}, in ${percent(one.visit_share)} of visits`]),
  tellingStart(record, hotNames).offset);
  const pictures = element("div", {class: "columns"});
  const keys = element("p", {class: "legend"});
  const draw = () => {
    const looks = looksOf(record, heatScales[scale.select.value]);
    pictures.replaceChildren(...[["Current", record], ["Suggested", record.suggestion]]
      .filter(([, layout]) => layout).map(([title, layout]) => drawLayout(title, layout,
        {bases: record.bases, looks, hotNames, startBytes: Number(start.select.value)})));
    keys.replaceChildren(...drawLegend(heatScales[scale.select.value]));
  };
  scale.select.addEventListener("change", () => {
    preferredScale = scale.select.value;
    draw();
  });
  start.select.addEventListener("change", draw);
  draw();
  const straddling = drawStraddling(record);
  return element("section", {"aria-label": "Cache lines"}, pictures, keys,
    element("p", {class: "legend"}, scale.label, straddling && start.label), straddling,
    hardlyMisses(record) &&
      element("p", {class: "faint note"}, "It has too few misses for any field to be hot."));
}

function drawAffinities(record) {
  const starts = startsOf(record);
  const sameLine = (title, layout) => ({title, cell: pair => {
    const names = new Set(pair.fields);
    const [one, other] = layout.fields.filter(field => names.has(field.name));
    const lineOf = (field, start) =>
      Math.floor((start.offset + field.offset) / report.cache.line_size);
    const apart = starts.filter(start => lineOf(one, start) !== lineOf(other, start));
    const share = sum(apart, start => start.visit_share) / sum(starts, start => start.visit_share);
    return element("span", {class: "unbroken"}, apart.length === 0 ? "one line" :
      apart.length === starts.length ? "apart" : `${percent(share)} apart`);
  }});
  return section("Used together", table([
    {title: "Fields", cell: pair => codeList(pair.fields)},
    numberColumn("Visits", pair => percent(pair.visit_share)),
    sameLine("Current", record),
    record.suggestion && sameLine("Suggested", record.suggestion),
  ], record.used_together));
}

function drawFields(record) {
  const offset = field =>
    field && `${field.offset}${field.bit_width ? `.${field.bit_offset}` : ""}`;
  const suggested = record.suggestion && byName(record.suggestion.fields);
  const fields = allFields(record);
  const optional = (title, key, format) => fields.some(field => field[key] > 0) &&
    numberColumn(title, field => key in field && format(field[key]));
  return section("Fields", table([
    {title: "Name and type", cell: field => [
      element("code", {class: "unbroken"}, field.name), " ", code(faint(wrappable(field.type)))]},
    numberColumn("Offset", offset),
    suggested && numberColumn("New", field => offset(suggested.get(field.name))),
    numberColumn("Size", field =>
      (field.bit_width ? counted(field.bit_width, "bit") : `${field.size}`)),
    optional("Time", "wait_share", percent),
    optional("Visits", "visit_share", percent),
    numberColumn("Loads", field => exact(field.loads)),
    numberColumn("Stores", field => exact(field.stores)),
    optional("Address taken", "escapes", exact),
  ], fields, field => ({"data-field": field.name})));
}

function drawNamesakes(record) {
  const others = records.filter(other => other.name === record.name && other !== record);
  return element("p", {class: "faint note"}, "Other structs have this name: ",
    others.slice(0, SHOWN_NAMESAKES).map((other, index) => [index > 0 && ", ", structLink(other)]),
    others.length > SHOWN_NAMESAKES && ` and ${others.length - SHOWN_NAMESAKES} more`);
}

function drawStruct(record) {
  return element("article", {},
    element("h2", {}, faint(record.keyword), " ", wrappable(record.name)),
    element("p", {class: "faint"}, drawPlace(record)),
    hasNamesake(record) && drawNamesakes(record),
    drawFigures(record),
    record.findings.map(finding => drawFinding(finding, record)),
    record.findings.length === 0 && drawNoAdvice(record),
    record.saving_without_pins > 0 && drawPinCost(record),
    record.contended_fields.length > 0 && element("p", {class: "finding none"},
      element("span", {class: "kind"}, "True sharing"), " Threads contend for ",
      codeList(record.contended_fields), ". No layout helps; give each thread a copy, or write ",
      "less often."),
    drawPictures(record),
    record.suggestion && drawOrder(record),
    record.pinned.length > 0 && drawPins(record.pinned),
    drawFields(record),
    element("div", {class: "columns"},
      drawLines("Lines that wait", record.waiting_lines, [waitColumn]),
      drawLines("Lines that miss", record.missing_lines, [missesColumn]),
      drawWorkingSet(record.working_set),
      drawServedBy(record.served_by),
      drawAllocationSites("Allocated", record.allocation_sites),
      (record.used_together || []).length > 0 && drawAffinities(record),
      drawLines("Busiest lines", record.hottest_lines,
        [numberColumn("Accesses", line => compact(line.count))])));
}

const drawOutside = record => element("article", {}, element("h2", {}, "Outside structs"),
  record.findings.map(finding => drawFinding(finding, record)));
