import pytest

import treeai
from treeai._trace.replay.page import write_page


class Viewer:
    """A replay page, as a person uses it. Each action returns once the page has drawn its result."""

    def __init__(self, page):
        self.page = page

    def open(self, html, link=""):
        self.page.goto(html.as_uri() + link)
        return self.settle()

    def settle(self):
        self.page.wait_for_selector('body[aria-busy="false"] #summary > *')
        return self

    def scrub(self, frame):
        self.page.fill("#scrub", str(frame))
        self.settle()

    def select(self, id):
        self.page.fill("#actors", id)
        self.press("Enter")

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def text(self, selector):
        return self.page.text_content(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def rows(self, selector):
        cells = "rows => rows.map(row => [...row.children].map(cell => cell.textContent))"
        return self.page.eval_on_selector_all(selector, cells)

    def fact(self, name):
        return self.text(f'[data-fact="{name}"]')

    def statuses(self, section):
        pairs = "nodes => nodes.map(node => [node.querySelector('b').textContent, node.dataset.status])"
        return [tuple(pair) for pair in self.page.eval_on_selector_all(f".{section} .node", pairs)]

    def is_in_view(self, selector):
        """Whether its first match is what the pointer would meet at its place, with no scrolling."""
        hit = """element => {
          const {left, top, width, height} = element.getBoundingClientRect();
          return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
        }"""
        return self.page.eval_on_selector(selector, hit)

    def pixels(self, canvas, colour):
        """The middle of all that has this colour on a canvas, as a point of the page; or None."""
        find = """(canvas, colour) => {
          const {data, width} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const found = [];
          for (let i = 0; i < data.length; i += 4) if (colour.every((c, k) => data[i + k] === c)) found.push(i / 4);
          const mean = (part) => found.reduce((sum, i) => sum + part(i), 0) / found.length;
          const {left, top} = canvas.getBoundingClientRect();
          return found.length ? [left + mean((i) => i % width), top + mean((i) => Math.floor(i / width))] : null;
        }"""
        return self.page.eval_on_selector(f"{canvas} canvas", find, list(bytes.fromhex(colour)))


@pytest.fixture
def viewer(browser):
    """Fails the test if the page throws, or asks for anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True, color_scheme="dark"), []
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda r: r.is_navigation_request() or r.url.startswith("data:") or faults.append(r.url))
    yield Viewer(page)
    page.close()
    assert faults == []


@pytest.fixture
def show(viewer, tmp_path):
    def show(world, ticks=1, **options):
        with treeai.Recorder(world, tmp_path / "run.rec", **options):
            for _ in range(ticks):
                world.tick(1)
        write_page(tmp_path / "run.rec", tmp_path / "run.html")
        return viewer.open(tmp_path / "run.html")

    return show
