"""Uses the HTML reports of shop.cpp and bodies.c in a browser, as a reader would."""

import pathlib
import re
import sys

import check_views as views
import pages
from browser import Browser
from check_views import listed, search, selected, sort_by

WIDTHS_PX = (390, 960, 1280)
ORDER = "Order<'<'>"
HOSTILE_PATH = "</script><!--<img src=x onerror=alert(1)> & \"it's\" #1 50%.cpp"
MIN_CONTRAST = 4.5  # WCAG AA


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
    assert listed(browser) == [] and browser.each("#matches") == ["0 of 3 structs"]


def check_advice(browser):
    search(browser, "order<")
    browser.press("Enter")
    assert selected(browser) == ORDER
    assert browser.each("h2 + p") == [f"{HOSTILE_PATH}:100"]
    assert browser.evaluate("document.title").endswith("<b>") and not browser.each("img, b")
    assert box(browser, 1, "price") == (0, 0, 8) and box(browser, 1, "quantity") == (128, 0, 8)
    assert box(browser, 2, "price")[0] == box(browser, 2, "quantity")[0]
    assert browser.each("figure:first-child .heat-5") == ["price", "quantity"]
    assert {"Used together", "Lines that miss"} <= set(browser.each("h3"))
    order, command = browser.each(".copy pre")
    assert sorted(re.split(r",\s", order)) == ["history", "note", "price", "quantity"]
    assert command == r"cachefrag apply --struct='Order<'\''<'\''>' '<shop>'"
    browser.click(".copy button")
    assert browser.evaluate("getSelection().toString()") == order


def check_sharing_and_pins(browser):
    search(browser, "ring")
    browser.press("Enter")
    finding = browser.each(".finding")[0]
    assert "writes Ring.produced" in finding and "writes Ring.consumed" in finding, finding
    search(browser, "wire")
    browser.press("Enter")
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
    browser.open(pages.write(page, name, {**pages.data_of(page), **changes}))


def check_other_sizes(browser, page):
    ring = pages.named(pages.data_of(page), "Ring")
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
    assert "cachefrag apply --unpin='a b.c:1' --unpin='a b.c:2' '<shop>'" in \
        browser.each(".copy pre")

    open_with(browser, page, "ranked", wait_share=0.5, structs=[
        {**ring, "id": name, "name": name, "file": "./../src/../include/ring.h", "line": 3,
         "wait_share": 0.2, "time_saving": saving, "avoidable_misses": 9}
        for name, saving in (("slow", 0.007), ("curable", 0.1))])
    changes = browser.each("article > section td")
    assert changes[::3] == ["curable", "slow"], changes
    assert changes[2::3] == ["10% of the time", "9 misses, but no time"], changes
    views.choose(browser, "slow")
    assert browser.each("h2 + p") == ["../include/ring.h:3"]

    open_with(browser, page, "empty", structs=[])
    assert browser.each(".finding") == ["The program touched no struct."]


def check_quiet(browser):
    assert len(browser.seen("Network.requestWillBeSent")) == 1
    assert not (errors := browser.seen("Runtime.exceptionThrown")), errors
    assert not browser.seen("Log.entryAdded")


def check_as_written(browser, page):
    """The page as cachefrag wrote it, with whatever was measured."""
    browser.open(page)
    assert "Heap by type, each at its peak" in browser.each("h3")
    assert browser.each(".quarter") and "L1" in browser.each(".cache")[0]
    views.check_legible(browser)
    for name in ("body", "settings"):
        views.choose(browser, name)
        views.check_legible(browser)
    check_quiet(browser)


def with_fixed_sharing(shop):
    data = pages.data_of(shop)
    ring = pages.named(data, "Ring")
    for key in ("misses", "avoidable_misses"):
        ring.pop(key, None)
    finding = {**ring["findings"][0], "avoidable_misses": 27000000}
    ring["findings"] = [finding]
    side = {"thread": 0, "program": "worker", "variable": "counts", "writes": True, "stack": [],
            "file": "worker.c", "line": 3}
    data["other_findings"] = [{**finding, "fields": [], "scope": "separate-objects",
                               "sides": [{**side, "pid": 7}, {**side, "pid": 8}]}]
    return pages.write(shop, "sharing", data)


def check_widths(browser, shop, bodies, counts):
    data = pages.without_costs(pages.data_of(bodies))
    # It is used often enough to have visits, and missed next to never.
    settings = pages.named(data, "settings")
    settings["misses"], settings["fields"][0]["visit_share"] = 7, 1
    checks_by_page = {
        pages.write(bodies, "plain", data): [
            views.check_history, views.check_struct_with_advice, views.check_straddling,
            views.check_struct_without_advice, views.check_namesakes, views.check_search_marks,
            views.check_selection_stays, views.check_pasted_link,
            views.check_overview_without_costs],
        pages.write(bodies, "costs", pages.with_costs(data)):
            [views.check_overview, views.check_every_finding],
        with_fixed_sharing(shop): [views.check_sharing],
        counts: [views.check_no_samples],
    }
    for width in WIDTHS_PX:
        print(f"At {width} px", flush=True)
        browser.resize(width)
        for page, checks in checks_by_page.items():
            browser.open(page)
            for check in checks:
                check(browser)
            check_quiet(browser)


def main():
    shop, bodies, counts = map(pathlib.Path, sys.argv[1:])
    shop = pages.write(shop, "plain", pages.without_costs(pages.data_of(shop)))
    with Browser() as browser:
        browser.open(shop)
        for check in (check_sorting, check_selecting, check_searching, check_advice,
                      check_sharing_and_pins, check_colors, check_quiet):
            check(browser)
        check_other_sizes(browser, shop)
        check_as_written(browser, bodies)
        check_widths(browser, shop, bodies, counts)


if __name__ == "__main__":
    main()
