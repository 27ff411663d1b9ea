"""The page says what keeps it from debugging, and goes on by itself once that is mended."""

from tests.tools.studio.pages import complete, expect, expect_status, expect_time, value

TREE = "behavior_tree: share\nblackboard: {left: 2, part: 0}\nroot: {set: {left: =left - 1, part: =6 / left}}\n"
SCENARIO = "---\n{scenario: sharing, step: 1, duration: 9, actors: [{id: a, brain: share}]}\n"

# While `isCut`, every socket is closed and new ones reach nothing.
CUTTABLE = """
const sockets = [];
window.cut = (isCut) => {
  window.isCut = isCut;
  if (isCut) for (const socket of sockets.splice(0)) socket.close();
};
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(window.isCut ? `${url}-missing` : url);
    sockets.push(this);
  }
};
"""


def test_a_project_with_errors_or_without_a_scenario_is_played_once_it_is_mended(page, write, open_studio):
    message = page.locator("#messages")
    open_studio(write(TREE.replace("set:", "sett:")))
    expect(message).to_contain_text("The project has errors")
    expect(message.get_by_role("button").first).to_contain_text("assets.yaml:3")
    write(TREE)
    expect(message).to_contain_text("This project has no scenario")
    write(TREE + SCENARIO)
    expect(value(page, "left")).to_have_text("1")
    expect(message).to_be_empty()
    write(TREE + SCENARIO.replace("brain: share", "brain: shore"))
    expect(message).to_contain_text("shore")
    expect(value(page, "left")).to_have_text("1")


def test_a_scenario_that_raises_shows_where_and_goes_on_once_it_is_mended(page, write, open_studio):
    player = open_studio(write(TREE + SCENARIO, "my ai.yaml"))
    page.click("[data-tab=Breakpoints]")
    complete(page, "an error…")
    page.keyboard.press("Shift+ArrowRight")
    expect(page.locator(".banner.hit li")).to_contain_text("by zero")
    expect(page.locator("#messages")).to_contain_text("The scenario stopped")
    page.get_by_role("button", name="Write part", exact=True).click()
    page.fill(".writing input", "77")
    page.keyboard.press("Enter")
    expect(value(page, "part")).to_have_text("77")
    expect(page.locator("#why .problem")).to_contain_text("by zero")
    page.locator("#messages").get_by_role("button", name="my ai.yaml:3", exact=True).click()
    expect(page.locator("#edit-pane")).to_be_visible()
    expect(page.locator("#edit-pane .row[aria-current]")).to_contain_text("set")
    page.click("#show-debug")
    time = player.play.world.time
    write(TREE.replace("left: 2", "left: 20") + SCENARIO, "my ai.yaml")
    expect_status(page, "Paused")
    expect(page.locator("#messages")).to_be_empty()
    expect_time(page, time)
    complete(page, "an expression…", condition="left == 15")
    page.keyboard.press("Shift+ArrowRight")
    expect_status(page, "At a breakpoint")
    expect(value(page, "left")).to_have_text("15")


def test_a_lost_connection_is_shown_and_made_again(page, write, open_process):
    page.add_init_script(CUTTABLE)
    process = open_process(
        "-m", "treeai", "studio", write(TREE.replace("left: 2", "left: 20") + SCENARIO), "--no-browser"
    )
    expect_time(page, 0)
    page.evaluate("cut(true)")
    expect(page.locator("#messages")).to_contain_text("The connection to the studio is lost")
    page.evaluate("cut(false)")
    expect_status(page, "Paused")
    page.keyboard.press("ArrowRight")
    expect(value(page, "left")).to_have_text("18")
    process.kill()
    expect_status(page, "Not connected")
    page.keyboard.press("ArrowLeft")
    expect(value(page, "left")).to_have_text("19")
