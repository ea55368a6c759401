// What a search matches. Each word must be in a struct's name, its file or a field's name, or name
// a field with its struct, as `body.mass`, `body->mass` and `Body::mass` do.
/* global element */
/* exported Query, allFields */
"use strict";

// Each union is followed by the fields inside it.
function allFields(record) {
  const inner = record.union_fields || [];
  return inner.length === 0 ? record.fields : record.fields.flatMap(field =>
    [field, ...inner.filter(other => other.name.startsWith(`${field.name}.`))]);
}

const holds = (text, part) => text.toLowerCase().includes(part);

class Query {
  constructor(text) {
    this.terms = text.toLowerCase().split(/\s+/).filter(Boolean).map(word => ({
      word,
      // Every way to cut it into a struct and a field.
      cuts: [...word.matchAll(/\.|->|::/g)].filter(found => found.index > 0).map(found =>
        [word.slice(0, found.index), word.slice(found.index + found[0].length)]),
    }));
    this.parts = this.terms.flatMap(term => [term.word, ...term.cuts.flat()]).filter(Boolean);
  }

  static matchesField(term, record, field) {
    return holds(field.name, term.word) || term.cuts.some(([owner, member]) =>
      record.name.toLowerCase().endsWith(owner) && field.name.toLowerCase().startsWith(member));
  }

  matchesName(record) {
    return this.terms.every(term => holds(record.name, term.word));
  }

  matches(record) {
    return this.terms.every(term => holds(record.name, term.word) ||
      holds(record.file, term.word) ||
      allFields(record).some(field => Query.matchesField(term, record, field)));
  }

  // The fields that are why the struct matches.
  fieldsOf(record) {
    const terms = this.terms.filter(term => !holds(record.name, term.word));
    return allFields(record)
      .filter(field => terms.some(term => Query.matchesField(term, record, field)));
  }

  // The text, with what the search names in it marked.
  mark(text) {
    const isMarked = Array(text.length).fill(false);
    for (const part of this.parts) {
      const start = text.toLowerCase().indexOf(part);
      if (start >= 0) {
        isMarked.fill(true, start, start + part.length);
      }
    }
    const nodes = [];
    for (let start = 0, end = 0; start < text.length; start = end) {
      end = isMarked.indexOf(!isMarked[start], start);
      end = end < 0 ? text.length : end;
      const run = text.slice(start, end);
      nodes.push(isMarked[start] ? element("mark", {}, run) : run);
    }
    return nodes;
  }
}
