"""Makes studio.png, editor.png and what-if.png beside this file. It needs Playwright, and Chromium on the PATH."""

import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

TREEAI = [sys.executable, "-m", "treeai"]
HERE = Path(__file__).parent

with ExitStack() as stack:
    project = stack.enter_context(TemporaryDirectory())
    subprocess.run([*TREEAI, "init", project], check=True, capture_output=True)
    command = [*TREEAI, "studio", "squad_skirmish", "--no-browser"]
    studio = stack.enter_context(subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, text=True))
    stack.callback(studio.terminate)
    browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 820}, color_scheme="dark")
    page.goto(studio.stdout.readline().strip())

    page.click('[data-id="tree:squad[Idle]#1"] .label')
    page.click("[data-do=breakIf]")
    page.fill("dialog [name=condition]", "shared.waves_beaten > 0")
    page.click("dialog .primary")
    page.wait_for_selector(".breakpoint")
    page.select_option("#speed", "16")
    page.click("#play")
    page.wait_for_selector(".banner.hit")
    expect(page.locator("#why .chosen")).to_contain_text("fired")
    page.screenshot(path=HERE / "studio.png")

    page.click("#restart")
    page.click("#show-edit")
    page.click(".edit-row:has-text('delay: 2s')")
    page.wait_for_selector(".editor[aria-busy=false] textarea[aria-label=delay]")
    page.screenshot(path=HERE / "editor.png")

    page.fill("textarea[aria-label=delay]", "3s")
    page.keyboard.press("Enter")
    page.click("#what-if-notice [data-do=open]")
    page.screenshot(path=HERE / "what-if.png")
