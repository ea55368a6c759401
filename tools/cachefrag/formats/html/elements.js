// Builds elements and words numbers. Text from the profile only ever becomes a text node.
/* exported element, code, faint, wrappable, section, table, numberColumn, figures, codeList */
/* exported sentence, sum, compact, exact, percent, counted, bytesText, placeText, drawPlace */
/* exported drawLines */
"use strict";

const SHOWN_NAMES = 16;
const SHOWN_ROWS = 10;

// A child may be a node, a string, an array of them, or null or false for nothing.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) {
      node.append(child);
    }
  }
  return node;
}

const code = (...text) => element("code", {}, text);

const faint = (...text) => element("span", {class: "faint"}, text);

// A long C++ name wraps between its parts.
const wrappable = name => name.split(/(?<=::|<)/).map(part => [part, element("wbr", {})]);

const section = (title, ...content) => element("section", {}, element("h3", {}, title), content);

const numberColumn = (title, cell) => ({title, cell, isNumber: true});

// A column is {title, cell(row), isNumber}; null columns are left out. A table that is too wide
// scrolls by itself.
function table(allColumns, rows, attributesOf = () => ({})) {
  const columns = allColumns.filter(Boolean);
  const style = column => (column.isNumber ? {class: "number"} : {});
  return element("div", {class: "table"}, element("table", {},
    element("thead", {}, element("tr", {},
      columns.map(column => element("th", {scope: "col", ...style(column)}, column.title)))),
    element("tbody", {}, rows.map(row => element("tr", attributesOf(row),
      columns.map(column => element("td", style(column), column.cell(row))))))));
}

// Each is [title, value], or false for none.
const figures = items => element("dl", {class: "figures"}, items.filter(Boolean)
  .map(([title, value]) => element("div", {}, element("dt", {}, title), element("dd", {}, value))));

function codeList(names) {
  const more = names.length - SHOWN_NAMES;
  return [
    names.slice(0, SHOWN_NAMES).map((name, index) => [index > 0 && ", ", code(name)]),
    more > 0 && element("span", {title: names.slice(SHOWN_NAMES).join(", ")}, ` and ${more} more`),
  ];
}

const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}.`;

const sum = (items, valueOf) => items.reduce((total, item) => total + (valueOf(item) || 0), 0);

const compact =
  new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;

const exact = new Intl.NumberFormat("en").format;

const percent = share => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

function bytesText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  // At most three digits, as in the text report.
  const fitting = units.findIndex((unit, power) => bytes / 1024 ** power < 999.5);
  const power = fitting < 0 ? units.length - 1 : fitting;
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))}\u00a0${units[power]}`;
}

// Without "./" and "folder/../", as in the text report.
function tidyPath(path) {
  const names = [];
  for (const name of path.split("/").filter(part => part !== ".")) {
    if (name === ".." && names.at(-1) && names.at(-1) !== "..") {
      names.pop();
    } else {
      names.push(name);
    }
  }
  return names.join("/");
}

function placeText(place) {
  if (!place.file) {
    return place.module ? `${place.module}+0x${place.offset.toString(16)}` : "unknown place";
  }
  return tidyPath(place.file) + (place.line ? `:${place.line}` : "");
}

// It wraps after a folder, and never within the line's number.
function drawPlace(place) {
  const [, path, number] = /^(.*?)(:\d+|\+0x\w+)?$/s.exec(placeText(place));
  return code(path.split("/").map((part, index) => [index > 0 && ["/", element("wbr", {})], part]),
    number && element("span", {class: "unbroken"}, number));
}

// A table of places, or nothing. `columns` stand before the place, and `noteOf` follows it.
function drawLines(title, lines, columns, noteOf = () => null) {
  const placeColumn = {title: "Place", cell: line =>
    [drawPlace(line), " ",
      faint(wrappable([line.function, noteOf(line)].filter(Boolean).join(", ")))]};
  const draw = rows => table([...columns, placeColumn], rows);
  const rest = (lines || []).slice(SHOWN_ROWS);
  return lines && lines.length > 0 && section(title, draw(lines.slice(0, SHOWN_ROWS)),
    rest.length > 0 && element("details", {},
      element("summary", {}, counted(rest.length, "more place")), draw(rest)));
}
