// The sortable, searchable list. Only the rows in view exist, so its length costs nothing. Sorting
// and filtering never change the selection.
/* global element, faint, compact, counted, exact, percent, bytesText, Query */
/* global hasSamples, hasTime, hasCensus, missesOf, gainOf, hasNamesake, namesakeNote */
/* exported StructList */
"use strict";

const ROW_HEIGHT_PX = 28; // --row-height
const SPARE_ROWS = 10;
const MAX_COLUMNS = 5;

const keyColumn = (title, help, key, format = compact) =>
  ({title, help, valueOf: record => record[key], format});

// The first that have figures are shown.
const listColumns = [
  {title: "Struct", help: "name", valueOf: record => record.name, isName: true},
  (hasSamples || hasCensus) && {
    title: "Gain",
    help: "what the advice saves: a share of the time, bytes, or misses",
    valueOf: record => gainOf(record).rank,
    format: (_, record) => gainOf(record).text,
  },
  hasTime && keyColumn("Wait", "share of the time spent waiting for it", "wait_share", percent),
  hasCensus && keyColumn("Heap", "bytes at its peak", "peak_bytes", bytesText),
  hasSamples && {title: "Misses", help: "estimated L1 misses", valueOf: missesOf, format: compact},
  keyColumn("Count", "accesses", "count"),
  keyColumn("Score", "difference score", "difference_score"),
  keyColumn("Bytes", "size", "size"),
].filter(Boolean).slice(0, MAX_COLUMNS);

class StructList {
  // onChoose(record, isStep) is told of a click or a key; onSearch() of a new query.
  constructor(records, onChoose, onSearch) {
    this.records = records;
    this.onChoose = onChoose;
    this.order = null; // the report's own ranking
    this.selected = null;
    for (const id of ["list", "rows", "search", "matches"]) {
      this[id] = document.getElementById(id);
    }
    this.onlyFindings = document.getElementById("only-findings");
    this.headers = listColumns.map(column => this.drawHeader(column));
    document.getElementById("columns").append(...this.headers);

    this.search.addEventListener("input", () => {
      this.update();
      onSearch();
    });
    this.onlyFindings.addEventListener("change", () => this.update());
    this.list.addEventListener("scroll", () => this.drawRows());
    addEventListener("resize", () => this.drawRows());
    this.list.addEventListener("keydown", event => this.onKey(event));
    this.search.addEventListener("keydown", event => {
      if (event.key === "Enter" && this.shown.length > 0) {
        this.list.focus();
        onChoose(this.shown[0], false);
      } else if (event.key.startsWith("Arrow")) {
        this.onKey(event);
      }
    });
    this.rows.addEventListener("click", event => {
      const row = event.target.closest("[data-index]");
      if (row) {
        onChoose(this.shown[row.dataset.index], false);
      }
    });
    this.update();
  }

  drawHeader(column) {
    const button = element("button", {type: "button", title: `Sort by ${column.help}`},
      column.title);
    const header = element("div", {role: "columnheader"}, button);
    button.addEventListener("click", () => {
      const isAscending = this.order && this.order.column === column ?
        !this.order.isAscending : Boolean(column.isName);
      this.order = {column, isAscending};
      this.headers.forEach(other => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
      this.update();
    });
    return header;
  }

  // Those that hold the search in their name come first. Sorts are stable.
  update() {
    this.query = new Query(this.search.value);
    const matching = this.records.filter(record =>
      (!this.onlyFindings.checked || record.findings.length > 0) && this.query.matches(record));
    this.shown = matching.filter(record => this.query.matchesName(record))
      .concat(matching.filter(record => !this.query.matchesName(record)));
    if (this.order) {
      const {column, isAscending} = this.order;
      const compare = column.isName ? new Intl.Collator("en", {numeric: true}).compare :
        (left, right) => (left || 0) - (right || 0);
      this.shown.sort((left, right) =>
        (isAscending ? 1 : -1) * compare(column.valueOf(left), column.valueOf(right)));
    }
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT_PX}px`;
    this.list.setAttribute("aria-rowcount", this.shown.length + 1);
    const countOf = records => records.filter(record => record.keyword).length;
    const total = counted(countOf(this.records), "struct");
    this.matches.textContent = this.shown.length === this.records.length ? total :
      `${exact(countOf(this.shown))} of ${total}`;
    this.list.scrollTop = 0;
    this.drawRows();
  }

  // Lifts the filters if they hide the record, which may be null.
  select(record) {
    this.selected = record;
    if (record && !this.shown.includes(record)) {
      this.search.value = "";
      this.onlyFindings.checked = false;
      this.update();
    }
    if (record) {
      // The sticky header covers one row.
      const top = this.shown.indexOf(record) * ROW_HEIGHT_PX;
      const lowest = top + 2 * ROW_HEIGHT_PX - this.list.clientHeight;
      this.list.scrollTop = Math.min(Math.max(this.list.scrollTop, lowest), top);
    }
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
      this.onChoose(this.shown[Math.min(Math.max(index, 0), this.shown.length - 1)], true);
    }
  }

  // Beside the name stands why the search found it, or else what tells it from its namesakes.
  drawName(record) {
    const fields = this.query.fieldsOf(record).map(field => field.name);
    const reason = !this.query.matchesName(record) &&
      (fields.length > 0 ? fields.join(", ") : record.file.split("/").pop());
    const note = [reason, hasNamesake(record) && namesakeNote(record)].filter(Boolean).join(", ");
    // Where room is short the scope gives way first.
    const [, scope, own] = /^([^<]*::)?(.*)$/s.exec(record.name);
    return element("div", {
      role: "gridcell",
      title: `${record.name} ${note}`.trim(),
      class: record.findings.length ? "has-findings" : "",
    }, element("span", {class: "name"},
      scope && element("span", {class: "scope"}, this.query.mark(scope)),
      element("span", {}, this.query.mark(own))),
    note && faint(this.query.mark(note)));
  }

  drawRow(record, index) {
    const row = element("div", {
      "role": "row",
      "id": `row-${index}`,
      "data-index": index,
      "aria-rowindex": index + 2,
      "aria-selected": record === this.selected,
    }, this.drawName(record), listColumns.slice(1).map(column => {
      const value = column.valueOf(record);
      return element("div", {role: "gridcell"}, value ? column.format(value, record) : "\u2013");
    }));
    row.style.top = `${index * ROW_HEIGHT_PX}px`;
    return row;
  }

  drawRows() {
    const first = Math.max(Math.floor(this.list.scrollTop / ROW_HEIGHT_PX) - SPARE_ROWS, 0);
    const count = Math.ceil(this.list.clientHeight / ROW_HEIGHT_PX) + 2 * SPARE_ROWS;
    this.rows.replaceChildren(...this.shown.slice(first, first + count)
      .map((record, index) => this.drawRow(record, first + index)));
    const selected = this.shown.indexOf(this.selected);
    this.list.setAttribute("aria-activedescendant", selected < 0 ? "" : `row-${selected}`);
  }
}
