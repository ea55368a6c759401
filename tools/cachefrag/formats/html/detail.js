// Shows one struct in full.
/* global element, code, section, table, compact, exact, percent, counted, placeText */
/* global heatScales, drawLayout, drawLegend, codeList, drawFinding, drawOrder */
/* global drawPins, drawPinCost */
/* exported drawStruct */
"use strict";

let preferredScale = "visits";

const byName = fields => new Map(fields.map(field => [field.name, field]));

function drawFigures(record) {
  const {suggestion} = record;
  const hasMisses = "misses" in record;
  const saving = suggestion && suggestion.misses_before > 0 &&
    1 - suggestion.misses_after / suggestion.misses_before;
  const figures = [
    ["Accesses", compact(record.count)],
    hasMisses && ["L1 misses, estimated", compact(record.misses)],
    saving > 0 && ["With the new order", `\u2212${percent(saving)}`],
    record.saving_without_pins > 0 && record.misses > 0 &&
      ["Without its pins", `\u2212${percent(record.saving_without_pins / record.misses)}`],
    hasMisses && ["Lines per visit (fewest)",
      `${record.lines_per_visit.toFixed(1)} (${record.fewest_lines_per_visit.toFixed(1)})`],
    hasMisses && ["Fetched bytes used", percent(record.used_share)],
    ["Difference score", exact(record.difference_score)],
  ];
  return element("dl", {class: "figures"}, figures.filter(Boolean).map(([title, value]) =>
    element("div", {}, element("dt", {}, title), element("dd", {}, value))));
}

function looksOf(record, scale) {
  const shareOf = scale.shares(record);
  const pinned = new Set(record.pinned.flatMap(pin => pin.fields));
  return new Map(record.fields.map(field => [field.name, {
    field,
    heat: scale.steps.filter(step => shareOf(field) >= step).length,
    isPinned: pinned.has(field.name),
  }]));
}

function drawPictures(record, lineBytes) {
  const names = Object.keys(heatScales).filter(name =>
    name !== "visits" || record.fields.some(field => field.visit_share > 0));
  const choice = element("select", {}, names.map(name =>
    element("option", {value: name}, heatScales[name].title)));
  choice.value = names.includes(preferredScale) ? preferredScale : names[0];
  const pictures = element("div", {class: "columns"});
  const legend = element("div", {class: "legend"}, element("label", {}, "Heat: ", choice));
  const draw = () => {
    const scale = heatScales[choice.value];
    const looks = looksOf(record, scale);
    pictures.replaceChildren(...[["Current", record], ["Suggested", record.suggestion]]
      .filter(([, layout]) => layout)
      .map(([title, layout]) => drawLayout(title, layout, record.bases, looks, lineBytes)));
    [...legend.children].slice(1).forEach(key => key.remove());
    legend.append(...drawLegend(scale).flat());
  };
  choice.addEventListener("change", () => {
    preferredScale = choice.value;
    draw();
  });
  draw();
  return element("section", {"aria-label": "Cache lines"}, pictures, legend);
}

function drawAffinities(record, lineBytes) {
  const sameLine = (title, layout) => {
    const fields = byName(layout.fields);
    const lineOf = name => Math.floor(fields.get(name).offset / lineBytes);
    return {title, cell: pair =>
      (lineOf(pair.fields[0]) === lineOf(pair.fields[1]) ? "one line" : "apart")};
  };
  return section("Used together", table([
    {title: "Fields", cell: pair => codeList(pair.fields)},
    {title: "Visits", isNumber: true, cell: pair => percent(pair.visit_share)},
    sameLine("Current", record),
    record.suggestion && sameLine("Suggested", record.suggestion),
  ], record.used_together));
}

function drawLines(title, heading, key, lines) {
  return lines.length > 0 && section(title, table([
    {title: heading, isNumber: true, cell: line => compact(line[key])},
    {title: "Place", cell: line => [
      code(placeText(line)), " ", element("span", {class: "faint"}, line.function)]},
  ], lines));
}

function drawFields(record) {
  const number = (title, cell) => ({title, cell, isNumber: true});
  const offset = field => `${field.offset}${field.bit_width ? `.${field.bit_offset}` : ""}`;
  const suggested = record.suggestion && byName(record.suggestion.fields);
  return section("Fields", table([
    {title: "Name", cell: field => code(field.name)},
    {title: "Type", cell: field => element("code", {class: "faint"}, field.type)},
    number("Offset", offset),
    suggested && number("Suggested", field => offset(suggested.get(field.name))),
    number("Size", field => (field.bit_width ? counted(field.bit_width, "bit") : `${field.size}`)),
    number("Loads", field => exact(field.loads)),
    number("Stores", field => exact(field.stores)),
    number("Address taken", field => exact(field.escapes)),
    "misses" in record && number("Visits", field => percent(field.visit_share || 0)),
  ], record.fields, field => ({"data-field": field.name})));
}

function drawStruct(record, lineBytes) {
  const together = record.used_together || [];
  return element("article", {},
    element("h2", {}, element("span", {class: "faint"}, record.keyword), " ", record.name),
    element("p", {class: "faint"}, code(placeText(record))),
    drawFigures(record),
    record.findings.map(drawFinding),
    record.findings.length === 0 && element("p", {class: "finding"},
      record.pinned.length ? "No order that honours its pins is clearly better." :
        "No other order is clearly better."),
    record.saving_without_pins > 0 && drawPinCost(record),
    record.contended_fields.length > 0 && element("p", {class: "finding"},
      element("strong", {}, "True sharing"), " Threads contend for ",
      codeList(record.contended_fields), ". No layout helps with that."),
    drawPictures(record, lineBytes),
    record.suggestion && drawOrder(record, lineBytes),
    record.pinned.length > 0 && drawPins(record.pinned),
    element("div", {class: "columns"},
      together.length > 0 && drawAffinities(record, lineBytes),
      drawLines("Lines that miss", "Misses", "misses", record.missing_lines || [])),
    drawFields(record),
    drawLines("Busiest lines", "Accesses", "count", record.hottest_lines));
}
