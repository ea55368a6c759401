"""Uses the HTML report of shop.cpp in a browser, as a reader would."""

import json
import pathlib
import re
import sys

from browser import Browser

ORDER = "Order<'<'>"
HOSTILE_PATH = "</script><!--<img src=x onerror=alert(1)> & \"it's\" #1 50%.cpp"
DATA = re.compile(r'(?<=type="application/json">)[^<]*')
MIN_CONTRAST = 4.5  # WCAG AA


def listed(browser):
    return browser.each("#rows > div > :first-child")


def selected(browser):
    assert browser.each("[aria-selected=true] > :first-child") == [
        browser.each("h2")[0].split(" ", 1)[1]]
    return browser.each("[aria-selected=true] > :first-child")[0]


def search(browser, text):
    browser.click("h1")
    browser.press("/", *text)


def sort_by(browser, title):
    position = browser.each("#columns button").index(title) + 1
    browser.click(f"#columns > :nth-child({position}) button")


def box(browser, figure, field):
    """The field's first block, as (row, first byte, bytes)."""
    row, left, width = browser.each(
        f"figure:nth-child({figure}) [data-field={field}]",
        "[node.closest('.line').firstChild.textContent, node.offsetLeft, node.offsetWidth]")[0]
    line_width = browser.each(".bytes", "node.offsetWidth")[0]
    return int(row), round(64 * left / line_width), round(64 * width / line_width)


def check_sorting(browser):
    sort_by(browser, "Struct")
    assert listed(browser) == [ORDER, "Ring", "Wire"]
    sort_by(browser, "Struct")
    assert listed(browser) == ["Wire", "Ring", ORDER]
    sort_by(browser, "Count")
    assert listed(browser) == ["Ring", ORDER, "Wire"]
    assert browser.each("[aria-sort=descending]") == ["Count"]


def check_selecting(browser):
    browser.click("#rows > :nth-child(3)")
    assert selected(browser) == "Wire"
    browser.press("ArrowUp")
    assert selected(browser) == ORDER
    browser.press("Home")
    assert selected(browser) == "Ring"
    browser.press("End", "ArrowDown")
    assert selected(browser) == "Wire"


def check_searching(browser):
    browser.click("#only-findings")
    assert listed(browser) == ["Ring", ORDER]
    browser.click("#only-findings")
    search(browser, "QUANT")
    assert listed(browser) == [ORDER] and browser.each("#matches") == ["1 of 3 structs"]
    search(browser, ".*")
    assert listed(browser) == [] and browser.each("main") == ["No struct matches."]


def check_advice(browser):
    search(browser, "order<")
    assert selected(browser) == ORDER
    assert browser.each("h2 + p") == [f"{HOSTILE_PATH}:100"]
    assert browser.evaluate("document.title").endswith("<b>") and not browser.each("img, b")
    assert box(browser, 1, "price") == (0, 0, 8) and box(browser, 1, "quantity") == (128, 0, 8)
    assert box(browser, 2, "price")[0] == box(browser, 2, "quantity")[0]
    assert browser.each("figure:first-child .heat-5") == ["price", "quantity"]
    assert {"Used together", "Lines that miss"} <= set(browser.each("h3"))
    order, command = browser.each(".copy pre")
    assert sorted(re.split(r",\s", order)) == ["history", "note", "price", "quantity"]
    assert command == r"cachefrag apply --struct='Order<'\''<'\''>' PROFILE"
    browser.click(".copy button")
    assert browser.evaluate("getSelection().toString()") == order


def check_sharing_and_pins(browser):
    search(browser, "ring")
    finding = browser.each(".finding")[0]
    assert "writes Ring.produced" in finding and "writes Ring.consumed" in finding, finding
    search(browser, "wire")
    assert "its bytes pass through fwrite" in browser.each("td")
    assert browser.each("[data-field=whole].block", "node.offsetTop") != \
        browser.each("[data-field=real].block", "node.offsetTop")
    assert browser.each(".skipped") == ["1,561 more lines"]


def luminance(color):
    red, green, blue = [((int(part) / 255 + 0.055) / 1.055) ** 2.4
                        for part in re.findall(r"\d+", color)]
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def check_colors(browser):
    """Heat must show without hue, and every label must stand out from its heat."""
    for scheme in ("light", "dark"):
        browser.set_scheme(scheme)
        pairs = [[luminance(color) for color in pair] for pair in browser.each(
            ".legend [class*=heat-]",
            "[getComputedStyle(node).backgroundColor, getComputedStyle(node).color]")]
        warm = [background for background, _ in pairs[1:]]
        assert len(warm) == 5 and warm == sorted(warm, reverse=scheme == "light")
        assert all((max(pair) + 0.05) / (min(pair) + 0.05) >= MIN_CONTRAST for pair in pairs)


def open_with(browser, page, name, **changes):
    """Opens a copy of the page that holds other structs."""
    text = page.read_text()
    data = json.dumps({**json.loads(DATA.search(text)[0]), **changes}).replace("<", "\\u003c")
    copy = page.with_suffix(f".{name}.html")
    copy.write_text(DATA.sub(lambda _: data, text))
    browser.open(copy)


def check_other_sizes(browser, page):
    structs = json.loads(DATA.search(page.read_text())[0])["structs"]
    ring = next(record for record in structs if record["name"] == "Ring")
    open_with(browser, page, "large", structs=[
        {**ring, "id": f"{index:x}", "name": f"s{index}"} for index in range(5000)])
    assert len(listed(browser)) < 100
    browser.click("#rows > div")
    browser.press("End")
    assert selected(browser) == "s4999" and len(listed(browser)) < 100
    search(browser, "s4321")
    assert listed(browser) == ["s4321"]

    doubts = [{"reason": f"handed to blit (blit.c:{line})", "kind": "prefix", "certain": False,
               "in_the_way": True, "fields": ["produced"], "file": "a b.c", "line": line % 2 + 1}
              for line in range(300)]
    open_with(browser, page, "pinned",
              structs=[{**ring, "pinned": doubts, "saving_without_pins": 1000}])
    assert browser.each("td").count("A doubt: handed to blit (blit.c:0)") == 1
    assert "a b.c:1 and 1 more place" in browser.each("td")
    assert "cachefrag apply --unpin='a b.c:1' --unpin='a b.c:2' PROFILE" in \
        browser.each(".copy pre")

    open_with(browser, page, "loose", structs=[], other_findings=ring["findings"])
    assert browser.each("h2") == ["Outside structs"] and browser.each(".finding")
    open_with(browser, page, "empty", structs=[])
    assert browser.each("main") == ["The program touched no struct."]


def main():
    page = pathlib.Path(sys.argv[1])
    with Browser() as browser:
        browser.open(page)
        for check in (check_sorting, check_selecting, check_searching, check_advice,
                      check_sharing_and_pins, check_colors):
            check(browser)
        assert len(browser.seen("Network.requestWillBeSent")) == 1
        assert not browser.seen("Runtime.exceptionThrown") and not browser.seen("Log.entryAdded")
        check_other_sizes(browser, page)


if __name__ == "__main__":
    main()
