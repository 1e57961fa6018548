"""The flame graph, as a file and in a browser."""

import html
import json
import os
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from perfdata import SOFTWARE, Event
from profiles import STACK_FIELDS, Stacks, run_view

SVG = "{http://www.w3.org/2000/svg}"
MS = 10**6
THREAD = 'a;b <i>"c"'

# Follows the graph's own script in a copy of the file, and does what a user would.
VISIT = """<script><![CDATA[{
const groups = () => [...document.querySelectorAll("#frames g")];
const find = (name) => groups().find((g) => g.firstChild.textContent.startsWith(name + " ("));
const fire = (target, type) => target.dispatchEvent(new Event(type, { bubbles: true }));
const width = (name) => find(name)?.querySelector("rect").getBoundingClientRect().width ?? 0;
const share = (name) => Math.round(100 * width(name) / width("all"));
const type = (text) => {
  document.getElementById("search").value = text;
  fire(document.getElementById("search"), "input");
  return [document.getElementById("matched").textContent,
          document.querySelectorAll("#frames .match").length];
};
const seen = { labels: groups().map((g) => g.querySelector("text")?.textContent) };
seen.markup = document.querySelectorAll("i").length;
seen.before = [share("walk"), share("parse"), !!find("rare")];
fire(find("walk").querySelector("rect"), "mouseover");
seen.details = document.getElementById("details").textContent;
fire(find("walk").querySelector("rect"), "click");
seen.zoomed = [share("walk"), share("parse"), !!find("rare")];
fire(document.getElementById("reset"), "click");
seen.reset = share("walk");
seen.searches = ["walk", "^(leaf|sys_read)$", "<i>", "ov(", "absent"].map(type);
document.documentElement.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
}]]></script></svg>"""


@pytest.fixture
def draw(perfdig):
    return lambda *arguments, **more: run_view(perfdig, "flamegraph", *arguments, **more)


def frames(svg: bytes) -> dict[str, ElementTree.Element]:
    """The rectangles of the plain drawing, by tooltip."""
    groups = ElementTree.fromstring(svg).find(f"{SVG}g[@id='frames']")
    return {group.findtext(SVG + "title"): group.find(SVG + "rect") for group in groups}


def program() -> Stacks:
    stacks = Stacks()
    stacks.comm(THREAD)
    stacks.add_stack("main parse leaf", 600 * MS).add_stack("main _Z2ovi sys_read", 300 * MS)
    return stacks.add_stack("main walk walk leaf", 99_900_000).add_stack("main walk rare", 100_000)


def test_the_plain_drawing(draw):
    drawn = frames(draw(on=program()).data)
    thread, kernel = drawn[f"{THREAD} (1.00 s, 100.00%)"], drawn["sys_read (300.00 ms, 30.00%)"]
    user = drawn["parse (600.00 ms, 60.00%)"]
    assert [rect.get("class")[0] for rect in (thread, kernel, user)] == ["t", "k", "u"]
    assert [rect.get("width") for rect in (kernel, user)] == ["29.500%", "59.000%"]
    assert user.get("x") == "30.333%" and int(user.get("y")) < int(thread.get("y"))


def test_the_unit_is_the_events(draw):
    stacks = Stacks(Event("page-faults", STACK_FIELDS, SOFTWARE, 2)).add_stack("f", 7)
    assert "f (7 page-faults, 100.00%)" in frames(draw(on=stacks).data)
    assert "f (1 samples, 100.00%)" in frames(draw("--weight", "samples").data)


def test_reverse_merges_the_leaves(draw):
    drawn = frames(draw("--reverse", on=program()).data)
    root, leaf = drawn["all (1.00 s, 100.00%)"], drawn["leaf (699.90 ms, 69.99%)"]
    assert int(leaf.get("y")) == int(root.get("y")) + 16


def test_diff_colours_growth(perfdig, draw):
    base, now = Stacks(), Stacks()
    now.names = base.names
    for name, before, after in (("up", 10, 70), ("down", 40, 10), ("same", 20, 20)):
        base.add_stack(name, before)
        now.add_stack(name, after)
    perfdig.save(base.add_stack("gone", 130), "base.data")

    def colours(*arguments):
        svg = draw("--diff", "base.data", *arguments, on=now).data
        assert b"65.00% of it in stacks that are gone" in svg
        return "".join(rect.get("class")[0] for rect in frames(svg).values())

    assert colours() == "ssseg"  # all, app, down, same, up
    assert colours("--normalize") == "eesgg"
    assert "needs --diff" in draw("--normalize", status=2).err


def test_names_cannot_break_out(draw):
    stacks = Stacks().add_stack(["]]></script><script>x", "</metadata>\n&é" + "é" * 200])
    root = ElementTree.fromstring(draw("--title", "<&", on=stacks).data)
    assert len(list(root.iter(SVG + "script"))) == 1
    assert "\n</metadata>\\n&é" in root.findtext(f"{SVG}metadata[@id='names']")


def test_many_stacks_make_a_small_file(draw):
    chance, stacks = random.Random(1), Stacks()
    for _ in range(5000):
        stacks.add_stack([f"f{chance.randrange(200)}" for _ in range(60)], chance.randint(1, 999))
    svg = draw(on=stacks).data
    assert len(svg) < 4 << 20 and b'data-pruned="yes"' in svg


def test_nothing_to_draw(draw):
    assert "nothing to draw" in draw(on=Stacks(), status=1).err


def test_zoom_and_search_in_a_browser(perfdig, draw):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    page = perfdig.folder / "visit.svg"
    page.write_text(draw(on=program()).out.removesuffix("</svg>\n") + VISIT)
    command = [
        "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
        "--disable-background-networking", "--disable-component-update", "--disable-sync",
        f"--user-data-dir={perfdig.folder / 'browser'}", *["--no-sandbox"] * (os.geteuid() == 0),
        "--window-size=1200,600", "--dump-dom", page.as_uri(),
    ]  # fmt: skip
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    answer = re.search("SEEN({.*})SEEN", done.stdout)
    assert answer, done.stderr
    seen = json.loads(html.unescape(answer[1]))
    assert THREAD in seen["labels"] and seen["markup"] == 0
    assert seen["details"] == "walk (100.00 ms, 10.00%)"
    assert (seen["before"], seen["zoomed"], seen["reset"]) == ([10, 60, False], [100, 0, True], 10)
    assert seen["searches"] == [
        ["Matched: 10.00% (100.00 ms)", 2], ["Matched: 99.99% (999.90 ms)", 3],
        ["Matched: 100.00% (1.00 s)", 1], ["Matched: 30.00% (300.00 ms)", 1],
        ["Matched: 0.00% (0 ns)", 0],
    ]  # fmt: skip
