"""What must hold of the page at every width. Each check gets the browser with its page open."""

import json
import re

# Text in which a word or a number lies on two lines.
BROKEN_WORDS = r"""(() => {
  const broken = [];
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  while (walker.nextNode()) {
    const isUpright = walker.currentNode.parentNode.matches(".upright");
    for (const word of walker.currentNode.data.matchAll(/\w+/g)) {
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      const lines = [...range.getClientRects()].map(box => (isUpright ? box.left : box.top));
      if (new Set(lines).size > 1) {
        broken.push(word[0]);
      }
    }
  }
  return broken;
})()"""


def listed(browser):
    return browser.each("#rows .name")


def shown(browser):
    return browser.each("h2")[0].split(" ", 1)[-1]


def selected(browser):
    assert browser.each("[aria-selected=true] .name") == [shown(browser)]
    return shown(browser)


def text(browser, selector="main"):
    return " ".join(browser.each(selector)).replace("\xa0", " ")


def search(browser, words):
    browser.click("h1")
    browser.press("/", "Backspace", *words)


def choose(browser, name, skipped=0):
    browser.click(f"#rows > :nth-child({listed(browser).index(name) + skipped + 1})")


def sort_by(browser, title):
    position = browser.each("#columns button").index(title) + 1
    browser.click(f"#columns > :nth-child({position}) button")


def cell(browser, name, title):
    column = browser.each("#columns button").index(title) + 1
    return text(browser, f"#rows > :nth-child({listed(browser).index(name) + 1}) > "
                         f":nth-child({column})")


def widths(browser, selector):
    return browser.each(selector, "node.getBoundingClientRect().width")


def check_legible(browser):
    """Nothing is broken, wider than the page, or a missing key in words."""
    assert not (broken := browser.evaluate(BROKEN_WORDS)), broken
    assert browser.each("html, main", "node.scrollWidth - node.clientWidth") == [0, 0]
    assert not re.search(r"undefined|NaN|null|\[object", text(browser, "header, nav, main"))


def check_history(browser):
    first = selected(browser)
    choose(browser, "settings")
    choose(browser, "cell")
    assert browser.each("h2", "node.getBoundingClientRect().bottom < innerHeight / 2") == [True]
    browser.change_address("history.back()")
    assert selected(browser) == "settings"
    browser.change_address("history.back()")
    assert selected(browser) == first == "body"


def check_selection_stays(browser):
    choose(browser, "settings")
    sort_by(browser, "Struct")
    assert listed(browser)[0] == "body" and selected(browser) == "settings"
    browser.click("#only-findings")
    assert listed(browser) == ["body"] and shown(browser) == "settings"
    browser.click("#only-findings")
    search(browser, "bo")
    search(browser, "")
    assert len(listed(browser)) == 4 and selected(browser) == "settings"


def check_pasted_link(browser):
    choose(browser, "settings")
    link = browser.evaluate("location.href")
    choose(browser, "body")
    browser.click("#only-findings")
    search(browser, "bias")
    browser.change_address(f"location.href = {json.dumps(link)}")
    assert selected(browser) == "settings"
    browser.change_address("location.hash = 'gone'")
    assert "not in this report" in text(browser) and not browser.each("[aria-selected=true]")


def check_search_marks(browser):
    search(browser, "body.v_bias")
    assert listed(browser) == ["body"] and browser.each("#rows mark") == ["body", "v_bias"]
    browser.press("Enter")
    assert browser.each("tr.found", "node.dataset.field") == ["v_bias"]
    assert browser.each(".block.found") == ["v_bias"] * 2
    search(browser, "cell.v_bias")
    assert listed(browser) == []
    search(browser, "ett")
    assert browser.each("#rows mark") == ["ett"] and not browser.each(".found")
    search(browser, "")


def check_struct_with_advice(browser):
    choose(browser, "body")
    check_legible(browser)
    assert "bodies.c:12340" in text(browser, "h2 + p")
    assert browser.each("figure:first-child .block[data-field=m_inv]") == ["m_inv"]
    assert max(browser.each("tr[data-field]", "node.offsetHeight")) < 90
    assert "Reorder its fields." in text(browser, ".finding")
    assert "union { whole; real; }" in browser.each(".copy pre")[0]


def check_straddling(browser):
    """An element of 144 bytes starts at each multiple of 16 in turn."""
    choose(browser, "body")
    assert re.search(r"In (7\d|80)% of the visits the object starts inside a line", text(browser))
    starts = "label:nth-child(2) option"
    assert sorted(browser.each(starts, "Number(node.value)")) == [0, 16, 32, 48]
    browser.each("label:nth-child(2) select",
                 "(node.value = 48, node.dispatchEvent(new Event('change', {bubbles: true})))")
    line_width = widths(browser, ".bytes")[0]
    left = browser.each("figure:first-child [data-field=m_inv]", "node.offsetLeft")[0]
    assert round(64 * left / line_width) == 48
    assert browser.each("figcaption")[0].endswith("144 bytes on 3 lines, the hot fields on 3")


def check_struct_without_advice(browser):
    choose(browser, "settings")
    assert text(browser, ".finding") == "Leave it: it seldom misses."
    assert not browser.each(".block:not(.heat-0, .heat-1)") and "too few misses" in text(browser)


def check_namesakes(browser):
    notes = browser.each("#rows .faint")
    assert len(notes) == len(set(notes)) == 2 and all(note.startswith("line 123") for note in notes)
    choose(browser, "cell")
    fields = browser.each("tr[data-field]", "node.dataset.field")
    browser.change_address("document.querySelector('main .note a').click()")
    assert sorted(fields + browser.each("tr[data-field]", "node.dataset.field")) == \
        ["key", "next", "value"]
    check_legible(browser)


def check_overview_without_costs(browser):
    browser.change_address("document.querySelector('header a').click()")
    assert "Waiting time is not shown" in text(browser) and "Memory is not shown" in text(browser)
    assert browser.each(".bars .name")[0] == "body" and not browser.each(".working-set")
    check_legible(browser)


def check_overview(browser):
    assert browser.each("h2") == ["Overview"] and "is not shown" not in text(browser)
    check_legible(browser)
    assert text(browser, ".bars .number") == "40% 10% 10 MiB 4 MiB"
    bars, saved = widths(browser, ".bar"), widths(browser, ".bar .saved")
    assert round(bars[0] / bars[1]) == 4 and round(bars[0] / saved[0]) == 2
    assert text(browser, ".quarter") == "16 KiB 256 KiB ≥ 4 MiB none"
    small, middle, large, _, l1, l2, l3 = browser.each(".quarter, .cache", "node.offsetHeight")
    assert small < l1 < middle < l2 < large < l3
    assert cell(browser, "body", "Gain") == "20%" and cell(browser, "body", "Heap") == "10 MiB"


def check_every_finding(browser):
    choose(browser, "body")
    check_legible(browser)
    assert browser.each(".finding > p:first-child > strong") == [
        "Reorder its fields.", "Close its holes.", "Move its cold fields out.",
        "Allocate its objects together, from a pool.",
        "Start its arrays at a multiple of 64 bytes.",
        "Keep the settings in it, in place of the pointer shapes, by hand."]
    for words in ("but next to no time", "It costs 1 MiB", "remove notes", "--allow=pool",
                  "Time this order"):
        assert words in text(browser), words
    # 8 lines hold 3.2 objects of 160 bytes, or 16 hot parts; 15 hold 3 scattered or 6.7 pooled.
    assert browser.each(".stretch", "node.querySelectorAll('.part-pointer, .part-object').length") \
        == [0, 16, 0, 3, 7]


def check_no_samples(browser):
    assert "no samples" in text(browser, "#summary")
    assert "Misses" not in browser.each("#columns button")
    choose(browser, "body")
    assert "rests on counts alone" in text(browser, ".finding")
    assert browser.each("figure:first-child .heat-5") and "Visits" not in browser.each("th")
    check_legible(browser)


def check_sharing(browser):
    """Ring misses only through sharing, so its own keys have no gain."""
    assert cell(browser, "Ring", "Gain") == cell(browser, "(outside structs)", "Gain") == "27M"
    choose(browser, "Ring")
    assert "Keep apart what they write." in text(browser, ".finding")
    check_legible(browser)
    choose(browser, "(outside structs)")
    assert browser.each("h2") == ["Outside structs"]
    for words in ("Give each object its own cache line.", "Process 7 (worker) writes counts"):
        assert words in text(browser), words
    check_legible(browser)
