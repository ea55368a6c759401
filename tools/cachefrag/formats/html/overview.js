// Shows the whole run: what to change first, and where the time and the memory go.
/* global element, faint, section, table, numberColumn, figures, sentence, drawLines */
/* global compact, percent, bytesText, report, records, hasSamples, hasTime, hasCensus */
/* global missesOf, gainOf, structLink, drawBars, drawServedBy, drawWorkingSet, workingSetText */
/* exported drawOverview, waitColumn, missesColumn, drawAllocationSites */
"use strict";

const SHOWN_CHANGES = 10;

const waitColumn = numberColumn("Time", line => percent(line.wait_share));
const missesColumn = numberColumn("Misses", line => compact(line.misses));

const drawAllocationSites = (title, sites) => drawLines(title, sites, [
  numberColumn("Bytes", site => bytesText(site.bytes)),
  (sites || []).some(site => site.objects) &&
    numberColumn("Objects", site => compact(site.objects || 0)),
], site => `by ${site.allocator}`);

function drawChanges() {
  const advised = records.filter(record => record.findings.length > 0 || record.suggestion)
    .sort((left, right) => gainOf(right).rank - gainOf(left).rank);
  if (advised.length === 0) {
    return element("p", {class: "finding none"}, records.length ?
      "No change is advised. Each struct's page says why." : "The program touched no struct.");
  }
  const gainCell = record => {
    const {text, unit} = gainOf(record);
    return text ? [text, " ", faint(unit)] : "\u2013";
  };
  return section("What to change first", table([
    {title: "Struct", cell: structLink},
    {title: "What to do", cell: record => sentence(record.verdict)},
    advised.some(record => gainOf(record).text) && {title: "Gain", cell: gainCell},
  ], advised.slice(0, SHOWN_CHANGES)),
  advised.length > SHOWN_CHANGES &&
    element("p", {}, faint(`The list has ${advised.length - SHOWN_CHANGES} more.`)));
}

function drawWhatIsMissing() {
  const whyNoTime = {
    "no-clock": "the machine had no usable clock",
    "too-short": "the run was too short",
  }[report.timing] || "the profile holds no timings";
  return element("p", {class: "faint note"},
    !hasTime && `Waiting time is not shown, since ${whyNoTime}. `,
    !hasCensus && "Memory is not shown, since the profile holds no census of the heap.");
}

function drawOverview() {
  return element("article", {},
    element("h2", {}, "Overview"),
    figures([
      hasTime && ["Time waiting for memory", percent(report.wait_share)],
      hasSamples && ["L1 misses, estimated", compact(report.misses)],
      report.other_misses > 0 &&
        ["Of those, outside structs", percent(report.other_misses / report.misses)],
      hasCensus && ["Heap at its peak", bytesText(report.peak_bytes)],
      report.working_set && ["Working set", workingSetText(report.working_set)],
    ]),
    drawChanges(),
    !(hasTime && hasCensus) && drawWhatIsMissing(),
    element("div", {class: "columns"},
      hasTime && drawBars("Waiting time by type", record => record.wait_share,
        record => record.time_saving, percent),
      !hasTime && hasSamples && drawBars("L1 misses by type", missesOf,
        record => ("misses" in record ? record.avoidable_misses : missesOf(record)), compact),
      drawBars("Heap by type, each at its peak", record => record.peak_bytes,
        record => record.bytes_saving, bytesText),
      drawWorkingSet(report.working_set),
      drawServedBy(report.served_by),
      drawLines("Lines that wait", report.waiting_lines, [waitColumn],
        line => line.struct && `on ${line.struct}`),
      drawLines("Lines that miss outside structs", report.other_missing_lines, [missesColumn],
        line => line.variable && `on ${line.variable}`),
      drawLines("Blocks that miss outside structs", report.other_missing_blocks, [missesColumn],
        site => `by ${site.allocator}`),
      drawAllocationSites("Heap outside structs", report.other_allocation_sites)));
}
