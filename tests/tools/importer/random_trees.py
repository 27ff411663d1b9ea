"""Seeded random XML trees, over the keys n and m."""

from random import Random

from tests.tools.importer.trees import tree


class Maker:
    def __init__(self, seed):
        self.random, self.results, self.others = Random(seed), {}, []

    def leaf(self, is_instant):
        name = f"{'Is' if is_instant else 'Do'}{len(self.results)}"
        self.results[name] = self.random.choices("SSF" if is_instant else "SSFRRR", k=self.random.randint(2, 5))
        return name

    def test(self):
        pick = self.random.choice
        one = f"{pick('nm')} {pick(['==', '!=', '&lt;', '>=', '>'])} {pick(['0', '1', '2', 'm', 'n - 1'])}"
        return pick([one, one, f"!({one})", f"{one} {pick(['||', '&amp;&amp;'])} n == {pick('012')}"])

    def script(self):
        return self.random.choice(["n := n > 1 ? 0 : n + 1", "m := !m", "m := n; n := 1", "n := 2 - n"])

    def conditions(self):
        tests = [f'{n}="{self.test()}"' for n in ("_skipIf", "_while", "_failureIf", "_successIf") if self.chance(0.04)]
        return " ".join(
            tests + [f'{n}="{self.script()}"' for n in ("_onSuccess", "_onFailure", "_post") if self.chance(0.1)]
        )

    def chance(self, probability):
        return self.random.random() < probability

    def node(self, depth, is_instant=False):
        tag, ports, children = self.parts(depth, is_instant)
        return f"<{tag} {ports} {self.conditions()}>{''.join(children)}</{tag}>"

    def parts(self, depth, is_instant):
        pick = self.random.choice
        if depth == 0 or self.chance(0.15):
            scripts = [("Script", f'code="{self.script()}"', []), ("ScriptCondition", f'code="{self.test()}"', [])]
            return pick(scripts) if self.chance(0.25) else (self.leaf(is_instant or self.chance(0.25)), "", [])

        def some(count, instant=is_instant):
            return [self.node(depth - 1, instant) for _ in range(count)]

        def subtree():
            (body,), id = some(1), f"Sub{len(self.others)}"
            self.others.append(tree(id, body))
            return "SubTree", f'ID="{id}" ' + pick(['_autoremap="true"', 'n="{m}" m="{n}"']), []

        makers = [
            lambda: (pick(["Sequence", "Fallback"]), "", some(pick([1, 2, 3]))),
            lambda: (pick(["ReactiveSequence", "ReactiveFallback"]), "", some(pick([1, 2]), True) + some(1)),
            lambda: (pick(["Inverter", "ForceSuccess", "ForceFailure"]), "", some(1)),
            lambda: ("IfThenElse", "", some(pick([2, 3]))),
            lambda: ("WhileDoElse", "", some(1, True) + some(pick([1, 2]))),
            lambda: ("Switch2", f'variable="{{{pick("nm")}}}" case_1="0" case_2="{pick("012")}"', some(3)),
            lambda: ("ParallelAll", f'max_failures="{pick([1, 2, -1])}"', some(2)),
            lambda: ("RunOnce", f'then_skip="{pick(["true", "false"])}"', some(1)),
            lambda: (
                "Precondition",
                f'if="{self.test()}" else="{pick(["FAILURE", "SUCCESS", "SKIPPED"])}"',
                some(1, True),
            ),
            subtree,
        ]
        running = [
            lambda: ("KeepRunningUntilFailure", "", some(1)),
            lambda: ("Repeat", f'num_cycles="{pick([1, 2, -1])}"', some(1, True)),
            lambda: ("RetryUntilSuccessful", f'num_attempts="{pick([2, 3])}"', some(1, True)),
            lambda: ("Parallel", 'success_count="2" failure_count="1"', some(3)),
        ]
        return pick(makers if is_instant else makers + running)()
