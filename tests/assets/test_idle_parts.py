import pytest

from tests.assets.marked import check

STATES = "state_tree: s\nstates:\n  - {name: A, tasks: %s, transitions: [%s]}\n  - {name: B}\n"


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (STATES % ("[Succeed]", "{event: ‸success, to: B}"), "outcome: success"),
        (STATES % ("[]", "{outcome: ‸any, to: B}"), "can never be taken"),
        (STATES % ("[{Succeed: , background: true}]", "{outcome: ‸any, to: B}"), "can never be taken"),
        ("{behavior_tree: t, root: Fail}\n---\n{scenario: s, duration: 0, mocks: {‸Faill: success}}", "mean 'Fail'"),
    ],
)
def test_a_part_that_can_have_no_effect_is_a_warning(write, marked, words):
    check(write, marked, "warning", [words])
