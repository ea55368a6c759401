// Reads the report, and ties the list to the detail and to the address bar.
/* global element, compact, counted, percent, drawStruct, drawFinding, StructList */
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const detail = document.getElementById("detail");

const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) || 0), 0);

function summarise(records, programs) {
  const {cache} = report;
  const avoidable = sum(records, record => record.avoidable_misses);
  const bases = {
    "samples": `about ${compact(report.misses)} L1 misses` +
      (avoidable && report.misses ?
        `, ${percent(Math.min(avoidable / report.misses, 1))} avoidable` : ""),
    "too-few-samples": "too few samples, so the advice rests on counts",
    "no-samples": "no samples, so the advice rests on counts",
    "cache-too-large": "the samples cannot model so large a cache, so no order was sought",
  };
  return [
    programs,
    counted(sum(records, record => record.findings.length), "finding") +
      (report.suppressed ? ` (${report.suppressed} suppressed)` : ""),
    bases[report.basis],
    `${cache.size / 1024} KiB cache, ${cache.line_size}-byte lines`,
    report.processes.some(process => !process.exited) && "a process had not exited",
    report.processes.some(process => !process.complete) && "a profile is incomplete",
  ].filter(Boolean).join(" \u00b7 ");
}

// Findings in which no struct takes part get one entry of their own in the list.
function listedRecords() {
  const findings = report.other_findings;
  return report.structs.concat(findings.length === 0 ? [] : {
    id: "other",
    name: "(outside structs)",
    file: "",
    fields: [],
    findings,
    avoidable_misses: sum(findings, finding => finding.avoidable_misses),
  });
}

function show(record) {
  detail.scrollTop = 0;
  if (!record) {
    detail.replaceChildren(element("p", {class: "faint"},
      report.structs.length ? "No struct matches." : "The program touched no struct."));
    return;
  }
  detail.replaceChildren(record.keyword ? drawStruct(record, report.cache.line_size) :
    element("article", {}, element("h2", {}, "Outside structs"), record.findings.map(drawFinding)));
  history.replaceState(null, "", `#${record.id}`);
}

// Pointing at a field marks it in both pictures and in the table.
function markField(event) {
  const target = event.target.closest("[data-field]");
  detail.querySelectorAll(".pointed").forEach(node => node.classList.remove("pointed"));
  if (target) {
    detail.querySelectorAll(`[data-field="${CSS.escape(target.dataset.field)}"]`)
      .forEach(node => node.classList.add("pointed"));
  }
}

function start() {
  const records = listedRecords();
  const names = [...new Set(report.processes.map(process => process.program.split("/").pop()))];
  const programs = names.length > 3 ? counted(names.length, "program") : names.join(", ");
  document.title = programs ? `cachefrag: ${programs}` : "cachefrag";
  document.getElementById("summary").textContent = summarise(records, programs);

  const list = new StructList(records, report.basis === "samples", show);
  list.update(location.hash.slice(1));
  addEventListener("hashchange", () => list.update(location.hash.slice(1)));
  detail.addEventListener("pointerover", markField);
  addEventListener("keydown", event => {
    if (event.key === "/" && event.target !== list.search) {
      event.preventDefault();
      list.search.select();
    }
  });
}

start();
