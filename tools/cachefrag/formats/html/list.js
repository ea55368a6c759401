// The sortable, searchable list. Only the rows in view exist, so its length costs nothing.
/* global element, compact, counted, exact */
/* exported StructList */
"use strict";

const ROW_HEIGHT_PX = 28; // --row-height
const SPARE_ROWS = 10;

const listColumns = [
  {key: "name", title: "Struct", help: "name"},
  {key: "avoidable_misses", title: "Gain", help: "misses that can be avoided", needsSamples: true},
  {key: "misses", title: "Misses", help: "estimated L1 misses", needsSamples: true},
  {key: "count", title: "Count", help: "accesses"},
  {key: "difference_score", title: "Score", help: "difference score"},
  {key: "size", title: "Bytes", help: "size", yieldsToSamples: true},
];

class StructList {
  constructor(records, hasSamples, onSelect) {
    this.entries = records.map((record, rank) => ({record, rank, words: null}));
    this.columns = listColumns.filter(column =>
      (hasSamples ? !column.yieldsToSamples : !column.needsSamples));
    this.onSelect = onSelect;
    this.order = null; // the report's own ranking
    this.selected = null;
    for (const id of ["list", "rows", "search", "matches"]) {
      this[id] = document.getElementById(id);
    }
    this.onlyFindings = document.getElementById("only-findings");
    this.headers = this.columns.map(column => this.drawHeader(column));
    document.getElementById("columns").append(...this.headers);

    this.search.addEventListener("input", () => this.update());
    this.onlyFindings.addEventListener("change", () => this.update());
    this.list.addEventListener("scroll", () => this.drawRows());
    addEventListener("resize", () => this.drawRows());
    this.list.addEventListener("keydown", event => this.onKey(event));
    this.search.addEventListener("keydown", event => {
      if (event.key === "Enter") {
        this.list.focus();
      } else if (event.key.startsWith("Arrow")) {
        this.onKey(event);
      }
    });
    this.rows.addEventListener("click", event => {
      const row = event.target.closest("[data-index]");
      if (row) {
        this.select(this.shown[row.dataset.index]);
      }
    });
  }

  drawHeader(column) {
    const button = element("button", {type: "button", title: `Sort by ${column.help}`},
      column.title);
    const header = element("div", {role: "columnheader"}, button);
    button.addEventListener("click", () => {
      const isAscending = this.order && this.order.key === column.key ?
        !this.order.isAscending : column.key === "name";
      this.order = {key: column.key, isAscending};
      this.headers.forEach(other => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      this.update();
    });
    return header;
  }

  // Those that hold every word of the search; the ones that hold them in their name come first.
  matching() {
    const terms = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const holdsAll = text => terms.every(term => text.includes(term));
    const named = [];
    const others = [];
    for (const entry of this.entries) {
      const {name, file, fields, findings} = entry.record;
      if (this.onlyFindings.checked && findings.length === 0) {
        continue;
      }
      if (holdsAll(name.toLowerCase())) {
        named.push(entry);
        continue;
      }
      entry.words = entry.words ||
        [name, file, ...fields.map(field => field.name)].join(" ").toLowerCase();
      if (holdsAll(entry.words)) {
        others.push(entry);
      }
    }
    return named.concat(others);
  }

  // `wanted` is the id of a struct to select.
  update(wanted) {
    this.shown = this.matching();
    if (this.order) {
      const {key, isAscending} = this.order;
      const compare = key === "name" ? new Intl.Collator("en", {numeric: true}).compare :
        (left, right) => (left || 0) - (right || 0);
      this.shown.sort((left, right) => (isAscending ? 1 : -1) *
        compare(left.record[key], right.record[key]) || left.rank - right.rank);
    }
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT_PX}px`;
    this.list.setAttribute("aria-rowcount", this.shown.length + 1);
    const total = counted(this.entries.filter(entry => entry.record.keyword).length, "struct");
    this.matches.textContent =
      this.shown.length === this.entries.length ? total : `${exact(this.shown.length)} of ${total}`;
    this.list.scrollTop = 0;
    this.select(this.shown.find(entry => entry.record.id === wanted) || this.shown[0]);
  }

  select(entry) {
    if (entry !== this.selected) {
      this.selected = entry;
      this.onSelect(entry && entry.record);
    }
    // The sticky header covers one row.
    const top = this.shown.indexOf(entry) * ROW_HEIGHT_PX;
    const lowest = top + 2 * ROW_HEIGHT_PX - this.list.clientHeight;
    this.list.scrollTop = Math.min(Math.max(this.list.scrollTop, lowest), top);
    this.drawRows();
  }

  onKey(event) {
    const page = Math.floor(this.list.clientHeight / ROW_HEIGHT_PX) - 1;
    const step = {
      ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity,
    }[event.key];
    if (step && this.shown.length > 0) {
      event.preventDefault();
      const index = this.shown.indexOf(this.selected) + step;
      this.select(this.shown[Math.min(Math.max(index, 0), this.shown.length - 1)]);
    }
  }

  drawRow(entry, index) {
    const {record} = entry;
    const row = element("div", {
      "role": "row",
      "id": `row-${entry.rank}`,
      "data-index": index,
      "aria-rowindex": index + 2,
      "aria-selected": entry === this.selected,
    }, this.columns.map(({key}) => (key === "name" ?
      element("div", {
        role: "gridcell", title: record.name, class: record.findings.length ? "has-findings" : "",
      }, record.name) :
      element("div", {role: "gridcell"}, record[key] ? compact(record[key]) : "\u2013"))));
    row.style.top = `${index * ROW_HEIGHT_PX}px`;
    return row;
  }

  drawRows() {
    const first = Math.max(Math.floor(this.list.scrollTop / ROW_HEIGHT_PX) - SPARE_ROWS, 0);
    const count = Math.ceil(this.list.clientHeight / ROW_HEIGHT_PX) + 2 * SPARE_ROWS;
    this.rows.replaceChildren(...this.shown.slice(first, first + count)
      .map((entry, index) => this.drawRow(entry, first + index)));
    this.list.setAttribute("aria-activedescendant",
      this.selected ? `row-${this.selected.rank}` : "");
  }
}
