// Shows a struct's pins, one row for each reason, and the saving that they cost.
/* global element, section, table, codeList, compact, counted, placeText, drawPlace */
/* global copyable, shellWord, report */
/* exported drawPins, drawPinCost */
"use strict";

const SHOWN_REASONS = 8;
const MAX_UNPINNED_PLACES = 20;

const pinKinds = {
  prefix: "keep their offsets",
  block: "stay together",
  order: "keep their order",
  last: "stays last",
  barrier: "keeps its offset, and no field crosses it",
  size: "may move, but the struct keeps its size",
};

// Each group is {pin, places}, with the pin that holds most. Those in the way come first.
function groupPins(pins) {
  const groups = new Map();
  for (const pin of pins) {
    const reason = pin.reason.replace(/ \([^(]*:\d+\)$/, "");
    const key = JSON.stringify([reason, pin.certain, pin.in_the_way]);
    const group = groups.get(key) || {pin, places: new Set()};
    group.pin = pin.fields.length > group.pin.fields.length ? pin : group.pin;
    group.places.add(placeText(pin));
    groups.set(key, group);
  }
  return [...groups.values()].sort(({pin: left}, {pin: right}) =>
    Boolean(right.in_the_way) - Boolean(left.in_the_way) ||
      right.fields.length - left.fields.length);
}

function drawPinGroups(groups) {
  const others = places => places.size > 1 && element("span", {title: [...places].join(", ")},
    ` and ${counted(places.size - 1, "more place")}`);
  return table([
    {title: "Fields", cell: ({pin}) => (pin.kind === "size" ? "All" : codeList(pin.fields))},
    {title: "Rule", cell: ({pin}) => pinKinds[pin.kind]},
    {title: "Reason", cell: ({pin}) =>
      [!pin.certain && element("strong", {}, "A doubt: "), pin.reason]},
    {title: "Place", cell: ({pin, places}) => [drawPlace(pin), others(places)]},
    groups.some(({pin}) => pin.in_the_way) &&
      {title: "In the way", cell: ({pin}) => (pin.in_the_way ? "yes" : "no")},
  ], groups);
}

function drawPins(pins) {
  const groups = groupPins(pins);
  const rest = groups.slice(SHOWN_REASONS);
  return section("Pins", drawPinGroups(groups.slice(0, SHOWN_REASONS)),
    rest.length > 0 && element("details", {},
      element("summary", {}, counted(rest.length, "more reason")), drawPinGroups(rest)));
}

function drawPinCost(record) {
  const pins = record.pinned.filter(pin => pin.in_the_way);
  const places = [...new Set(pins.map(pin => `${pin.file}:${pin.line}`))];
  const values = places.length <= MAX_UNPINNED_PLACES && pins.every(pin => pin.file) ?
    places : [`${record.file.split("/").pop()}:${record.name}`];
  const options = values.map(value => `--unpin=${shellWord(value)}`).join(" ");
  return element("div", {class: "finding"},
    element("p", {}, element("span", {class: "kind"}, "Pins in the way"),
      ` Without them, a new layout would avoid about ${compact(record.saving_without_pins)}`,
      " misses. If the program does not depend on them, try:"),
    copyable(`cachefrag apply ${options} ${report.profile_words}`,
      "the command that sets them aside"));
}
