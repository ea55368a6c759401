// Ties the list to the detail and to the address bar, which names what is shown.
/* global element, counted, sum, report, records, hasTime, hasCensus, OUTSIDE_ID */
/* global drawOverview, drawStruct, drawOutside, fitLabels, StructList */
"use strict";

const OVERVIEW_ID = "overview";

const detail = document.getElementById("detail");
const list = new StructList(records, choose, markSearch);
let shownId = null;
let isStepping = false; // the last choice was by an arrow key

// Without time or memory, the overview would only repeat the list.
const homeId = () => (hasTime || hasCensus || records.length === 0 ? OVERVIEW_ID : records[0].id);

function markFields(className, names) {
  detail.querySelectorAll("[data-field]")
    .forEach(node => node.classList.toggle(className, names.has(node.dataset.field)));
}

function markSearch() {
  const record = list.selected;
  const fields = record && list.query.matches(record) ? list.query.fieldsOf(record) : [];
  markFields("found", new Set(fields.map(field => field.name)));
}

function draw(id, record) {
  if (record) {
    return id === OUTSIDE_ID ? drawOutside(record) : drawStruct(record);
  }
  return id === OVERVIEW_ID ? drawOverview() :
    element("p", {class: "faint"}, "This link names a struct that is not in this report.");
}

function show(id) {
  const record = records.find(one => one.id === id) || null;
  list.select(record);
  if (id !== shownId) {
    shownId = id;
    detail.replaceChildren(draw(id, record));
    detail.scrollTop = 0;
    fitLabels(detail);
  }
  markSearch();
}

// On a narrow screen the detail lies below the list.
function revealDetail() {
  if (detail.offsetLeft === 0) {
    detail.scrollIntoView();
  }
}

// A run of steps makes one entry in the history, so that Back does not retrace each.
function choose(record, isStep) {
  if (record.id !== shownId) {
    history[isStep && isStepping ? "replaceState" : "pushState"](null, "", `#${record.id}`);
    isStepping = isStep;
  }
  show(record.id);
  if (!isStep) {
    revealDetail();
  }
}

function followAddress() {
  isStepping = false;
  show(location.hash.slice(1) || homeId());
}

function describeRun() {
  const names = [...new Set(report.processes.map(process => process.program.split("/").pop()))];
  const programs = names.length > 3 ? counted(names.length, "program") : names.join(", ");
  const bases = {
    "too-few-samples": "too few samples, so the advice rests on counts",
    "no-samples": "no samples, so the advice rests on counts",
    "cache-too-large": "the samples cannot model so large a cache, so no order was sought",
  };
  document.title = programs ? `cachefrag: ${programs}` : "cachefrag";
  document.getElementById("summary").textContent = [
    programs,
    counted(sum(records, record => record.findings.length), "finding") +
      (report.suppressed ? ` (${report.suppressed} suppressed)` : ""),
    bases[report.basis],
    `${report.cache.size / 1024} KiB cache, ${report.cache.line_size}-byte lines`,
    report.processes.some(process => !process.exited) && "a process had not exited",
    report.processes.some(process => !process.complete) && "a profile is incomplete",
  ].filter(Boolean).join(" \u00b7 ");
}

describeRun();
followAddress();
addEventListener("hashchange", () => {
  followAddress();
  revealDetail();
});
addEventListener("resize", () => fitLabels(detail));
// Pointing at a field marks it in both pictures and in the table.
detail.addEventListener("pointerover", event => {
  const target = event.target.closest("[data-field]");
  markFields("pointed", new Set(target ? [target.dataset.field] : []));
});
// A choice of heat or of start draws the pictures anew.
detail.addEventListener("change", () => {
  fitLabels(detail);
  markSearch();
});
addEventListener("keydown", event => {
  if (event.key === "/" && event.target !== list.search) {
    event.preventDefault();
    list.search.select();
  }
});
