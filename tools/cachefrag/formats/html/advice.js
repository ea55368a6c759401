// Says what to do about each finding, and gives the suggested order in a form to copy.
/* global element, code, section, codeList, sentence, compact, counted, percent, bytesText */
/* global drawPlace, report, hasTime, structPattern, drawSplit, drawPool, LEAST_TIME_SAVING */
/* exported copyable, shellWord, drawFinding, drawNoAdvice, drawOrder */
"use strict";

function copyable(text, label) {
  const content = element("pre", {}, text.split(/(\s+)/).map((word, index) =>
    (index % 2 ? word : element("span", {class: "unbroken"}, word))));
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

const drawCommand = (record, option = "") => copyable(
  `cachefrag apply ${option}--struct=${shellWord(structPattern(record))} ${report.profile_words}`,
  "the command that makes the patch");

const drawStack = frames => element("ol", {class: "stack"}, frames.map((frame, index) =>
  element("li", {}, code(`#${index} ${frame.function || "?"} `), drawPlace(frame))));

function drawSide(side) {
  const name = side.field ? `${side.struct}.${side.field}` : side.variable || side.struct;
  const actor = "pid" in side ? `Process ${side.pid} (${side.program})` : `Thread ${side.thread}`;
  return element("div", {},
    element("p", {}, `${actor} ${side.writes ? "writes" : "reads"} `,
      name ? code(name) : "other data"),
    drawStack(side.stack.length ? side.stack : [side]));
}

function sharingWords(finding, record) {
  const actors = "pid" in finding.sides[0] ? "Processes" : "Threads";
  const how = record.suggestion ? "The new order below has the padding." :
    `Use padding or alignas(${report.cache.line_size}).`;
  if (finding.scope === "one-object") {
    return ["Keep apart what they write.",
      `${actors} use different fields on one line of one object. ${how}`];
  }
  if (finding.scope === "separate-objects") {
    return ["Give each object its own cache line.",
      `${actors} use separate objects that share a line. ${how}`];
  }
  const cause = `${actors} use neighbouring elements of an array that share a line.`;
  if (finding.array_pinned) {
    return ["Move the slots out of the struct.", `${cause} The array may not grow where it is.`];
  }
  return ["Give each element its own cache line.", `${cause} ${finding.padded_element_size ?
    `Pad each to ${counted(finding.padded_element_size, "byte")}.` : how}`];
}

function trimWords({size, unread_fields: unread, narrowed_fields: narrowed}) {
  return [`By hand it can go down to ${counted(size, "byte")}: `,
    unread.length > 0 && ["remove ", codeList(unread), ", which this run never read"],
    unread.length > 0 && narrowed.length > 0 && ", and ",
    narrowed.length > 0 && ["halve ", codeList(narrowed), ", if the values fit"], "."];
}

function splitWords(finding, record) {
  if (finding.cold_fields.length === 0) {
    return {title: "Split", advice: "Give each field its own array, by hand.",
      reason: "Each sweep uses few of the fields."};
  }
  const where = finding.form === "array" ? "keep them after the array's elements." :
    "allocate the hot parts from a pool.";
  const firstUse = "allocate them on first use, since few objects use them.";
  return {
    title: "Split",
    advice: `Move its cold fields out${finding.by_hand ? ", by hand" : ""}.`,
    reason: ["Put ", codeList(finding.cold_fields), " behind a pointer, and ",
      finding.by_hand ? firstUse : where,
      !finding.by_hand && finding.allocate_on_first_use && ` You could also ${firstUse}`,
      finding.array_per_field && " An array for each hot field would be better still.",
      record.findings.length > 1 && " Its gain includes that of a new order, a pool or alignment."],
    more: [drawSplit(record, finding), !finding.by_hand && drawCommand(record, "--allow=split ")],
  };
}

// For each kind: (finding, record) => {title, advice, reason, more}. The advice says what to do.
const findingWords = {
  "hot-cold": finding => ({
    title: "Hot and cold",
    advice: "Reorder its fields.",
    reason: ["The hot fields ", codeList(finding.fields), " lie on more lines than they need."],
    more: finding.stack.length > 0 && element("details", {},
      element("summary", {}, "The stack that misses most"), drawStack(finding.stack)),
  }),
  "false-sharing": (finding, record) => {
    const [advice, reason] = sharingWords(finding, record);
    return {title: "False sharing", advice, reason,
      more: element("div", {class: "columns"}, finding.sides.map(drawSide))};
  },
  "shrink": (finding, record) => ({
    title: "Shrink",
    advice: finding.order ? "Close its holes." : "Trim a field.",
    reason: [finding.order &&
      `The new order below takes it from ${record.size} to ${counted(finding.size, "byte")}. `,
    finding.trim && trimWords(finding.trim)],
  }),
  "split": splitWords,
  "pool": (finding, record) => ({
    title: "Pool",
    advice: "Allocate its objects together, from a pool.",
    reason: `Now ${finding.scattered ? "other data lies between them" :
      "the allocator's overhead spreads them out"}.`,
    more: [drawPool(record, finding), drawCommand(record, "--allow=pool ")],
  }),
  "align": (finding, record) => ({
    title: "Align",
    advice: `Start its arrays at a multiple of ${counted(finding.align, "byte")}.`,
    reason: [`Now ${percent(finding.straddling_share)} of the visits fetch a line too many.`,
      finding.size > record.size &&
        ` Declare it alignas(${finding.align}), which makes it ${counted(finding.size, "byte")}.`],
    more: drawCommand(record, "--allow=align "),
  }),
  "embed": finding => ({
    title: "Embed",
    advice: ["Keep the ", code(finding.target), " in it, in place of the pointer ",
      codeList(finding.fields), ", by hand."],
    reason: "The samples reach that object in no other way, and each step to it is a second " +
      `wait. The struct would have ${counted(finding.size, "byte")}.`,
  }),
};

function gainWords({time_saving: time, avoidable_misses: misses, bytes_saving: bytes}) {
  const savesTime = time >= LEAST_TIME_SAVING;
  const gains = [
    savesTime && `${percent(time)} of the run's time`,
    misses > 0 && `${compact(misses)} L1 misses`,
    bytes > 0 && `${bytesText(bytes)} at the heap's peak`,
  ].filter(Boolean);
  return [
    gains.length > 0 && `The change saves about ${new Intl.ListFormat("en").format(gains)}` +
      `${hasTime && !savesTime ? ", but next to no time" : ""}. `,
    gains.length === 0 && "This rests on counts alone, so it has no estimate. ",
    bytes < 0 && `It costs ${bytesText(-bytes)} of memory.`,
  ];
}

function drawFinding(finding, record) {
  const {title, advice, reason, more} = findingWords[finding.kind](finding, record);
  return element("div", {class: "finding"},
    element("p", {}, element("span", {class: "kind"}, title), " ", element("strong", {}, advice)),
    element("p", {}, reason, " ", gainWords(finding)), more);
}

// The verdict is the text report's.
function drawNoAdvice(record) {
  return element("div", {class: "finding none"},
    element("p", {}, element("strong", {}, sentence(record.verdict))),
    (record.tried || []).length > 0 && element("p", {}, "Tried in vain: ", record.tried
      .map(({kind, reason}) => `${kind === "hot-cold" ? "reorder" : kind} (${reason})`)
      .join("; "), "."));
}

// One cache line to a row.
function orderText(suggestion) {
  const items = [];
  const pad = (size, end) => size && items.push({text: `/* pad ${size} */`, offset: end - size});
  for (const member of suggestion.members) {
    pad(member.padding_before, member.offset);
    items.push(member);
  }
  pad(suggestion.padding_after, suggestion.size);
  let line = 0;
  return items.map((item, index) => {
    const before = line;
    line = Math.max(line, Math.floor(item.offset / report.cache.line_size));
    return (index === 0 ? "" : line > before ? ",\n" : ", ") + item.text;
  }).join("");
}

function drawOrder(record) {
  const {suggestion} = record;
  return section("New order",
    copyable(orderText(suggestion), "the order"),
    suggestion.align > record.align &&
      element("p", {}, `Align the struct to ${counted(suggestion.align, "byte")}.`),
    suggestion.may_slow_sweeps && element("p", {}, "Time this order before you keep it: " +
      "sweeps still fetch the lines that it skips, and may get slower."),
    (suggestion.apply_limits || []).map(limit => element("p", {},
      `cachefrag apply cannot write this order: ${limit.reason} (`, drawPlace(limit), ").")),
    record.exported_by && element("p", {},
      `This changes an ABI: a shared library exports ${record.exported_by.name}.`),
    drawCommand(record));
}
