// Builds elements and words numbers. Text from the profile only ever becomes a text node.
/* exported element, code, section, table, compact, exact, percent, counted, placeText */
"use strict";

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

const code = text => element("code", {}, text);

const section = (title, ...content) => element("section", {}, element("h3", {}, title), content);

// A column is {title, cell(row), isNumber}; null columns are left out.
function table(allColumns, rows, attributesOf = () => ({})) {
  const columns = allColumns.filter(Boolean);
  const style = column => (column.isNumber ? {class: "number"} : {});
  return element("table", {},
    element("thead", {}, element("tr", {},
      columns.map(column => element("th", {scope: "col", ...style(column)}, column.title)))),
    element("tbody", {}, rows.map(row => element("tr", attributesOf(row),
      columns.map(column => element("td", style(column), column.cell(row)))))));
}

const compact =
  new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3}).format;

const exact = new Intl.NumberFormat("en").format;

const percent = share => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;

function placeText(place) {
  if (!place.file) {
    return place.module ? `${place.module}+0x${place.offset.toString(16)}` : "unknown place";
  }
  return place.line ? `${place.file}:${place.line}` : place.file;
}
