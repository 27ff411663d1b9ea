"""Finding one's way about the page: a large tree in a crowd, the keyboard, the address, and legibility."""

from itertools import combinations

import pytest

import treeai
from tests.trace.replay.samples import ASSETS, crowd, hunt, play, sixteen_lanes
from treeai._trace.replay.page import write_page

LAPTOP = {"width": 1366, "height": 768}
LEAF = '.node:has(b:text-is("Last leaf"))'

# The contrast of each text on the screen with all that is painted behind it, and of the canvas's text colours.
CONTRASTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const luminance = (layers) => {
    for (const layer of layers) { pen.fillStyle = layer; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const ratio = (ink, papers) => {
    const [a, b] = [luminance([...papers, ink]), luminance(papers)];
    return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
  };
  const found = [];
  for (const element of document.body.querySelectorAll(":not(script, noscript)")) {
    if (![...element.childNodes].some((child) => child.nodeType === 3 && child.data.trim())) continue;
    const styles = [];
    for (let outer = element; outer; outer = outer.parentElement) styles.unshift(getComputedStyle(outer));
    const opacity = styles.reduce((product, style) => product * style.opacity, 1);
    const ink = `color-mix(in srgb, ${styles.at(-1).color} ${100 * opacity}%, transparent)`;
    found.push([element.textContent, ratio(ink, styles.map((style) => style.backgroundColor))]);
  }
  const variable = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
  const pairs = ["dim ground", "dim shade", "ink balance-left", "ink balance-right", "selected ground",
    "on-full full", "side-left ground", "side-right ground", "ink bar"];
  for (const pair of pairs) found.push([pair, ratio(variable(pair.split(" ")[0]), [variable(pair.split(" ")[1])])]);
  return found;
}"""

# Keeps the box of each text that is drawn on a canvas since it was last cleared.
TEXT_BOXES = """
const {fillText, clearRect} = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.clearRect = function (...area) {
  this.canvas.boxes = [];
  clearRect.apply(this, area);
};
CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
  const size = this.measureText(text);
  const corners = [[x - size.actualBoundingBoxLeft, y - size.actualBoundingBoxAscent],
    [x + size.actualBoundingBoxRight, y + size.actualBoundingBoxDescent]];
  const [a, b] = corners.map(([x, y]) => this.getTransform().transformPoint({x, y}));
  this.canvas.boxes.push([text, Math.min(a.x, b.x), Math.min(a.y, b.y), Math.max(a.x, b.x), Math.max(a.y, b.y)]);
  fillText.call(this, text, x, y);
};
"""


@pytest.fixture
def village(show, load, viewer):
    viewer.page.set_viewport_size(LAPTOP)
    return show(crowd(load), ticks=3)


def test_a_large_tree_is_folded_to_what_runs(village):
    village.press("End")
    assert village.page.locator(".row").count() < 35
    assert village.is_in_view(LEAF) and village.is_in_view(".blackboard tr:last-child")
    assert village.texts(".transition .label") == ["Flee on Alarm", "Sleep if hunger > 50"]
    village.click('.state:has(b:text-is("Sleep")) .fold')
    assert village.texts('.transition[data-status="taken"] .label') == ["Work after 1"]
    village.click("[data-unfold]")
    assert village.page.locator(".node").count() == 148
    assert village.is_in_view(LEAF) and village.is_in_view(".blackboard tr:last-child")
    village.click('.node:has(b:text-is("Carry on")) .fold')
    village.press("ArrowLeft")
    assert village.page.locator(LEAF).count() == 0


def test_the_search_finds_any_actor_and_a_space_is_typed(village):
    village.press("/")
    village.page.keyboard.type("tom 19 south")
    assert village.page.input_value("#actors") == "tom 19 south"
    assert village.page.get_attribute("#play", "aria-pressed") == "false" and village.text("#time") == "0.00 s"
    assert village.texts("#found b") == [f"Old Tom {number}" for number in (19, 119, 191, 193, 195, 197, 199)]
    village.press("ArrowDown")
    village.press("Enter")
    assert village.text("#actor .name") == "Old Tom 119"


@pytest.fixture
def pack(load, viewer, tmp_path):
    world = hunt(load(f"{ASSETS}\n---\nbehavior_tree: fool\nroot: {{condition: self.luck}}"), on_error="fail")
    with treeai.Recorder(world, tmp_path / "run.rec"):
        play(world)
        world.spawn("Zoë & co", brain="fool")
        world.tick(1)
        world.remove("Zoë & co")
        world.tick(1)
    write_page(tmp_path / "run.rec", tmp_path / "run.html")
    return viewer.open(tmp_path / "run.html")


def test_the_search_finds_an_actor_who_is_not_there_yet(pack):
    pack.page.fill("#actors", "zoe")
    assert pack.rows("#found li") == [["Zoë & co", "fool", "from 6.00 s"]]
    pack.click("#found li")
    pack.click("#summary [data-seek]")
    assert (pack.text("#time"), pack.statuses("brain")) == ("6.00 s", [("condition", "error")])


def test_space_presses_the_button_that_has_the_focus(pack):
    pack.page.focus("#forward")
    pack.press(" ")
    pack.press(" ")
    assert (pack.text("#time"), pack.page.get_attribute("#play", "aria-pressed")) == ("2.00 s", "false")


@pytest.mark.parametrize(("actor", "link"), [("Zoë & co", "Zo%C3%AB+%26+co"), (None, "")])
def test_a_reload_keeps_the_time_and_the_actor(pack, actor, link):
    pack.scrub(6)
    pack.select(actor) if actor else pack.press("Escape")
    pack.page.wait_for_url(lambda url: url.endswith(f"#t=6&actor={link}"))
    pack.page.reload()
    assert (pack.settle().text("#time"), pack.texts("#actor .name")) == ("6.00 s", [actor] if actor else [])


def test_both_themes_follow_the_system_and_are_readable(pack):
    moments = ((2, "chief", "Events"), (2, "fido", "Events"), (3, "wolf", "Lanes"), (6, "Zoë & co", "Errors"))
    for scheme, ground in (("light", "f8fafd"), ("dark", "121926")):
        pack.page.emulate_media(color_scheme=scheme)
        contrasts = []
        for frame, actor, tab in moments:
            pack.scrub(frame)
            pack.select(actor)
            pack.click(f'[data-tab="{tab}"]')
            contrasts += pack.page.evaluate(CONTRASTS)
        assert pack.pixels("#field", ground)
        assert len(contrasts) > 300
        assert {text: ratio for text, ratio in contrasts if ratio < 4.5} == {}


@pytest.mark.parametrize("height", [40, 100])
def test_the_figures_of_sixteen_upright_lanes_fit(show, load, viewer, height):
    viewer.page.set_viewport_size(LAPTOP)
    viewer.page.add_init_script(TEXT_BOXES)
    show(sixteen_lanes(load, height)).press("Escape")
    boxes, right, bottom = viewer.page.eval_on_selector("#field canvas", "it => [it.boxes, it.width, it.height]")
    boxes = [box for box in boxes if box[1] > 30]  # without the grid's numbers
    words = {word for text, *_ in boxes for word in text.split()}
    assert {"1.25K", *map(str, range(16)), *map(str, range(24, 36)), *map(str, range(40, 56))} <= words
    assert all(box[2] >= 0 and box[3] <= right and box[4] <= bottom for box in boxes)
    assert not [
        (a, b) for a, b in combinations(boxes, 2) if a[1] < b[3] and b[1] < a[3] and a[2] < b[4] and b[2] < a[4]
    ]
    assert viewer.is_in_view(".lanes tbody tr:last-child td:last-child")
