// Words a struct's findings, and gives its suggested order in a form to copy.
/* global element, code, section, compact, counted, placeText */
/* exported codeList, copyable, shellWord, drawFinding, drawOrder */
"use strict";

const SHOWN_NAMES = 16;

const sharingScopes = {
  "one-object": "Threads use different fields on one line of one object.",
  "array-neighbours": "Threads use neighbouring elements of an array that share a line.",
  "separate-objects": "Threads use separate objects that share a line.",
};

function codeList(names) {
  const more = names.length - SHOWN_NAMES;
  return [
    names.slice(0, SHOWN_NAMES).map((name, index) => [index > 0 && ", ", code(name)]),
    more > 0 && element("span", {title: names.slice(SHOWN_NAMES).join(", ")}, ` and ${more} more`),
  ];
}

function drawStack(frames) {
  return element("pre", {}, frames
    .map((frame, index) => `#${index} ${frame.function || "?"} ${placeText(frame)}`).join("\n"));
}

function drawSide(side) {
  const name = side.field ? `${side.struct}.${side.field}` : side.variable || side.struct;
  return element("div", {},
    element("p", {}, `Thread ${side.thread} ${side.writes ? "writes" : "reads"} `,
      name ? code(name) : "other data"),
    drawStack(side.stack.length ? side.stack : [side]));
}

function drawFinding(finding) {
  const gain = finding.avoidable_misses > 0 &&
    ` About ${compact(finding.avoidable_misses)} misses can be avoided.`;
  const say = (title, ...words) => element("p", {}, element("strong", {}, title), " ", words, gain);
  let content;
  if (finding.kind === "false-sharing") {
    content = [
      say("False sharing", sharingScopes[finding.scope]),
      element("div", {class: "columns"}, finding.sides.map(drawSide)),
    ];
  } else if (finding.kind === "split") {
    content = say("Split", "Move the cold fields ", codeList(finding.fields), " out of it.");
  } else {
    content = [
      say("Hot and cold", "The hot fields ", codeList(finding.fields), " lie among cold ones."),
      finding.stack.length > 0 && element("details", {},
        element("summary", {}, "The stack that misses most"), drawStack(finding.stack)),
    ];
  }
  return element("div", {class: "finding"}, content);
}

// One cache line to a row.
function orderText(suggestion, lineBytes) {
  const items = [];
  const pad = (size, end) => size && items.push({name: `/* pad ${size} */`, offset: end - size});
  for (const field of suggestion.fields) {
    pad(field.padding_before, field.offset);
    items.push(field);
  }
  pad(suggestion.padding_after, suggestion.size);
  let line = 0;
  return items.map((item, index) => {
    const before = line;
    line = Math.max(line, Math.floor(item.offset / lineBytes));
    return (index === 0 ? "" : line > before ? ",\n" : ", ") + item.name;
  }).join("");
}

function copyable(text, label) {
  const content = element("pre", {}, text);
  const button = element("button", {type: "button", title: `Copy ${label}`}, "Copy");
  button.addEventListener("click", async () => {
    getSelection().selectAllChildren(content);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // Browsers give a page that is served over plain HTTP no clipboard.
      button.textContent = "Selected";
    }
  });
  return element("div", {class: "copy"}, content, button);
}

const shellWord = text => (/^[\w:./-]+$/.test(text) ? text : `'${text.replace(/'/g, "'\\''")}'`);

function drawOrder(record, lineBytes) {
  const {suggestion} = record;
  return section("New order",
    copyable(orderText(suggestion, lineBytes), "the order"),
    suggestion.align > record.align &&
      element("p", {}, `Align the struct to ${counted(suggestion.align, "byte")}.`),
    ...(suggestion.apply_limits || []).map(limit => element("p", {},
      `cachefrag apply cannot write this order: ${limit.reason} (${limit.file}:${limit.line}).`)),
    record.exported_by && element("p", {},
      `This changes an ABI: a shared library exports ${record.exported_by.name}.`),
    copyable(`cachefrag apply --struct=${shellWord(record.name)} PROFILE`,
      "the command that makes the patch"));
}
