import pytest

from tests.assets.marked import check

STATES = "state_tree: s\nstates:\n  - {name: A, tasks: %s, transitions: [%s]}\n  - {name: B}\n"


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        (STATES % ("[Succeed]", "{event: ‸success, to: B}"), "outcome: success"),
        (STATES % ("[]", "{outcome: ‸any, to: B}"), "can never be taken"),
        (STATES % ("[{Succeed: , background: true}]", "{outcome: ‸any, to: B}"), "can never be taken"),
        (STATES % ("[]", "{if: time > 1, to: ‸A}, {after: 9, to: B}"), "reenter: true"),
        ("{state_tree: s, tasks: [Succeed], transitions: [{outcome: ‸any, finish: failure}]}", "ends the tree"),
        (STATES % ("[], select: random, states: [{name: B}]", "{after: 1, to: ‸B}"), "'/B' for that one, or 'A/B'"),
        ("{plan: p, batches: [{intent: Act, assignee_filters: [‸SourceTag]}]}", "units have no source tag"),
        ("{behavior_tree: t, root: Fail}\n---\n{scenario: s, duration: 0, mocks: {‸Faill: success}}", "mean 'Fail'"),
    ],
)
def test_a_part_that_can_have_no_effect_is_a_warning(write, marked, words):
    check(write, marked, "warning", [words])
