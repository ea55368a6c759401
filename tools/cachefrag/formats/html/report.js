// The report that the page draws, and what follows from its keys. Those of time and of memory are
// absent where they were not measured.
/* global element, code, faint, wrappable, sum, compact, percent, bytesText */
/* exported report, records, hasSamples, hasTime, hasCensus, OUTSIDE_ID, missesOf, gainOf */
/* exported hasNamesake, namesakeNote, structPattern, structLink, LEAST_TIME_SAVING */
"use strict";

const OUTSIDE_ID = "other";
const LEAST_TIME_SAVING = 0.01; // as in the text report, less is noise

const report = JSON.parse(document.getElementById("report").textContent);
const hasSamples = report.basis === "samples";
const hasTime = "wait_share" in report;
const hasCensus = "peak_bytes" in report;

// Findings in which no struct takes part get one entry of their own.
const records = report.structs.concat(report.other_findings.length === 0 ? [] : {
  id: OUTSIDE_ID,
  name: "(outside structs)",
  file: "",
  fields: [],
  findings: report.other_findings,
  verdict: "give each thread's data its own cache line",
});

const recordsByName = new Map();
for (const record of records) {
  if (!recordsByName.has(record.name)) {
    recordsByName.set(record.name, []);
  }
  recordsByName.get(record.name).push(record);
}

// A struct that misses only through sharing has its misses in its findings alone.
const savingOf = (record, key) =>
  (key in record ? record[key] : sum(record.findings, finding => finding[key]));

const missesOf = record => record.misses || savingOf(record, "avoidable_misses");

// What the advice saves, in the most telling unit: {text, rank}. Any time ranks above any bytes.
function gainOf(record) {
  const time = savingOf(record, "time_saving");
  const bytes = savingOf(record, "bytes_saving");
  const misses = savingOf(record, "avoidable_misses");
  const heapShare = bytes / Math.max(report.peak_bytes || 0, bytes, 1);
  const missShare = misses / Math.max(report.misses || 0, misses, 1);
  if (time >= LEAST_TIME_SAVING) {
    return {text: percent(time), unit: "of the time", rank: 1 + time};
  }
  if (bytes > 0 && (hasTime || heapShare > missShare)) {
    return {text: bytesText(bytes), unit: "of the heap", rank: heapShare};
  }
  const unit = hasTime ? "misses, but no time" : "misses";
  return misses > 0 ? {text: compact(misses), unit, rank: missShare} : {rank: 0};
}

const hasNamesake = record => recordsByName.get(record.name).length > 1;

const baseName = path => path.split("/").pop();

// What tells a struct from the others of its name.
function namesakeNote(record) {
  const others = recordsByName.get(record.name).filter(other => other !== record);
  const keys = [
    one => baseName(one.file),
    one => (one.file === record.file ? `line ${one.line}` : `line ${record.line}`),
    one => `${one.file}:${one.line}`,
    one => `${one.size} bytes`,
    one => one.id,
  ];
  return keys.find(key => others.every(other => key(other) !== key(record)))(record);
}

// For --struct.
const structPattern = record =>
  (hasNamesake(record) ? `${record.file}:${record.name}` : record.name);

const structLink = record => [
  element("a", {href: `#${record.id}`, title: record.name}, code(wrappable(record.name))),
  hasNamesake(record) && [" ", faint(namesakeNote(record))],
];
