import pytest

import treeai


@pytest.mark.parametrize(
    "keys",
    [
        "duration: 1e300",
        "duration: 100000001\nstep: 1",
        "duration: 1\nstep: 1e-12",
        "duration: 0\nstep: 1e-320",
        "duration: 1\nstep: 1e-320\nuntil: time > 0",
    ],
)
def test_too_many_ticks_are_refused_at_the_duration(load, keys):
    with pytest.raises(treeai.AssetError, match=r"assets.yaml:2:11: error: .* the limit is 100,000,000 steps"):
        load(f"scenario: s\n{keys}")


@pytest.mark.parametrize("keys", ["duration: 100000000\nstep: 1", "duration: 1e300\nuntil: time > 1"])
def test_a_long_scenario_loads(load, keys):
    assert list(load(f"scenario: s\n{keys}").names("scenario")) == ["s"]


@pytest.mark.parametrize("arguments", [["run", "--set", "step=1e-12"], ["sweep", "--vary", "step=1,1e-12"]])
def test_a_setting_that_asks_for_too_many_is_blamed(write, treeai_cli, arguments):
    result = treeai_cli(*arguments, write("{scenario: s, duration: 1, metrics: {m: time}}"))
    assert result.exit_code == 2
    assert result.stderr.startswith("'step=1e-12': error: a duration of 1s in steps of 1e-12s is too many ticks")


@pytest.mark.parametrize(("first", "second"), [("step=1e-6", "duration=1e-5"), ("duration=1e12", "until=time > 0")])
def test_settings_are_judged_together(write, treeai_cli, first, second):
    assert treeai_cli("run", write("{scenario: s, duration: 3600}"), "--set", first, "--set", second).exit_code == 0


@pytest.mark.parametrize("step", ["1/60", "1 / 60s"])
def test_a_step_may_be_a_fraction_and_a_tick_then_falls_on_each_second(load, step):
    checks = "[{at: 1/30, that: 'true'}, {at: 1, that: time == 1}, {at: 99, that: time == 99}]"
    assert treeai.run_scenario(load(f"scenario: s\nstep: {step}\nduration: 100\nexpect: {checks}"), "s").passed


@pytest.mark.parametrize("step", ["1/0", "0/60", "-1/60", "1/60/2", f"{'9' * 400}/{'9' * 400}"], ids=lambda s: s[:6])
def test_a_fraction_that_is_no_step_is_refused(load, step):
    with pytest.raises(treeai.AssetError, match="must be a duration above 0"):
        load(f"scenario: s\nstep: {step}\nduration: 1")
