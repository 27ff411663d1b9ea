"""How soon an edit in the studio shows in the outline and in the graph of a tree of 500 nodes."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import row
from treeai._assets.live.project import LiveProject
from treeai._assets.project import project_sources
from treeai._tools.studio.editor import Editor
from treeai._tools.studio.requests import answer

ROUNDS = 9
REST = 3500  # milliseconds between edits, in which the debugger loads the last one and compiles it
REQUESTS = ("set", "view", "graph")

# The server answers in turn, so a request's own time starts when it is sent or when the one before it is answered.
TIME_REQUESTS = """
window.requests = {};
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (message) {
  const {id, method} = JSON.parse(message);
  const sent = performance.now();
  this.addEventListener("message", function answered({data, timeStamp}) {
    if (!data.slice(0, 20).match(`"id": ?${id},`)) return;
    this.removeEventListener("message", answered);
    requests[method] = timeStamp - Math.max(sent, this.lastAnswer ?? 0);
    this.lastAnswer = timeStamp;
  });
  send.call(this, message);
};
"""

# Timed from the key press until the frame with the new text has been drawn.
EDIT = """async (text) => {
  const box = document.querySelector('.edit-form [aria-label="duration"]');
  box.focus();
  box.value = text;
  const drawn = (selector) => new Promise((done) => {
    const element = document.querySelector(selector);
    const observer = new MutationObserver(() => {
      if (!element.textContent.includes(text)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    });
    observer.observe(element, {subtree: true, childList: true, characterData: true});
  });
  const shown = Promise.all([drawn(".edit-tree"), drawn(".edit-picture")]);
  const start = performance.now();
  box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true, cancelable: true}));
  const [outline, graph] = await shown;
  return {outline, graph, ...requests};
}"""


def steps(number, indent):
    lines = (("condition: alarm > {}", "wait: {}s", "MoveTo: {{to: [{}, 0]}}")[step % 3] for step in range(9))
    return "".join(f"{indent}- {line.format(number + 1)}\n" for line in lines)


def behavior_tree():
    branches = (f"    - name: Branch{number}\n      sequence:\n{steps(number, ' ' * 8)}" for number in range(50))
    return "behavior_tree: big\nblackboard: {alarm: 0}\nroot:\n  selector:\n" + "".join(branches)


def state_tree():
    states = (
        f"  - name: State{number}\n    tasks:\n      - sequence:\n{steps(number, ' ' * 10)}"
        f"    transitions:\n      - {{outcome: success, to: State{(number + 1) % 50}}}\n"
        for number in range(50)
    )
    return "state_tree: big\nblackboard: {alarm: 0}\nstates:\n" + "".join(states)


def measure(browser, text):
    """The milliseconds of each part of each edit, in a studio whose debugger plays the tree as well."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "treeai.yaml").write_text("plugins: [treeai.sandbox]\n", encoding="utf-8")
        (folder / "big.yaml").write_text(text, encoding="utf-8")
        scenario = "scenario: one\nduration: 10\nactors: [{id: a, brain: big, properties: {speed: 1}}]\n"
        (folder / "one.yaml").write_text(scenario, encoding="utf-8")
        command = [sys.executable, "-m", "treeai", "studio", "--no-browser"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            try:
                times = edits(browser, server.stdout.readline().decode().strip())
            finally:
                server.terminate()
        return [one | {"server": alone} for one, alone in zip(times, server_times(folder), strict=True)]


def server_times(folder):
    """The processor's milliseconds for the requests of each edit, which other programs do not add to."""
    with closing(LiveProject(project_sources(folder / "treeai.yaml"))) as project:
        handlers = Editor(project).handlers

        def call(method, **params):
            request = json.dumps({"id": 0, "method": f"edit.{method}", "params": params})
            return json.loads(answer(request, handlers))["result"]

        file = call("assets")["files"][0]["name"]
        outline = call("outline", file=file, document=0)
        node = [one for one in outline["rows"] if one["kind"] == "wait"][75]
        field = [*node["path"], "wait", "duration"]
        for number in range(ROUNDS):
            start = time.thread_time()
            call("set", file=file, revision=outline["revision"], path=field, text=f"{number}s")
            outline = call("view", file=file, asset=outline["rows"][0]["id"], row=node["id"])
            call("graph", file=file, document=0)
            yield 1000 * (time.thread_time() - start)


def edits(browser, url):
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(TIME_REQUESTS)
    page.goto(url)
    page.click("#show-edit")
    page.locator(".edit-row", has_text="wait").nth(75).click()
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def worked():
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(1000 * metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    times = []
    for number in range(ROUNDS):
        page.wait_for_selector('.editor[aria-busy="false"]')
        page.wait_for_timeout(REST)
        before = worked()
        times.append(page.evaluate(EDIT, f"{700 + number}ms") | {"page": worked() - before})
    page.close()
    return times


def main():
    if shutil.which("chromium") is None:
        return row("not measured: chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    parts = {"graph": "outline and graph", "outline": "  the outline alone"}
    parts |= {f"edit.{name}": f"  the request '{name}'" for name in REQUESTS}
    parts |= {"server": "processor time: the server, alone", "page": "processor time: the page's thread"}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for title, text in (("A behavior tree of 501 nodes", behavior_tree()), ("50 states of 10 nodes", state_tree())):
            times = measure(browser, text)
            row(f"{title}, {ROUNDS} edits", "best", "median", "worst")
            for key, label in parts.items():
                own = [one[key] for one in times]
                row(label, *(f"{of(own):.0f} ms" for of in (min, statistics.median, max)))
    return None
