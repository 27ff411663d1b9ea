import pytest

import treeai


@pytest.mark.parametrize("result", [False, treeai.Status.FAILURE, treeai.Status.RUNNING])
def test_a_function_that_promises_no_result_cannot_fail_unnoticed(registry, load, engine, result):
    @registry.task
    def leave(ctx) -> None:
        return result

    world = treeai.World(load("{behavior_tree: tree, root: Leave}"), engine=engine)
    world.spawn(brain="tree")
    with pytest.raises(treeai.RunError, match="annotated `-> None` always succeeds"):
        world.tick(1)


def test_a_task_with_py_trees_method_names_is_refused(registry):
    class Walk(treeai.Task):
        def update(self): ...

    with pytest.raises(TypeError, match=r"defines update\(\) but no tick\(\)"):
        registry.task(Walk)


def typed(speed: float): ...


def with_default(speed=1):
    yield


@pytest.mark.parametrize("function", [typed, with_default])
def test_a_forgotten_context_is_refused(registry, function):
    with pytest.raises(TypeError, match="Put `ctx` before 'speed'"):
        registry.task(function)
