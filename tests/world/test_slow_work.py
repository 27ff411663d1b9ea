"""A task that waits for asyncio, as the guide to writing tasks shows."""

import asyncio

import treeai


async def find_path(start, goal):
    await asyncio.sleep(0)
    return [(start + goal) / 2, goal]


def travel(ctx, to: treeai.Position):
    search = ctx.actor.search = asyncio.ensure_future(find_path(ctx.actor.position, to))
    try:
        while not search.done():
            yield
    finally:
        search.cancel()
    for corner in search.result():
        ctx.actor.position = corner
        yield


async def traveller_after(frames):
    registry = treeai.Registry()
    registry.task(travel)
    texts = {"ai.yaml": "{behavior_tree: traveller, root: {Travel: {to: [3, 0]}, max_runs: 1}}"}
    with treeai.World(treeai.load_text(texts, registry=registry)) as world:
        traveller = world.spawn(brain="traveller")
        for _ in range(frames):
            world.tick(1 / 60)
            await asyncio.sleep(0)
    await asyncio.wait([traveller.search])
    return traveller


def test_a_task_follows_the_path_once_it_is_found():
    assert asyncio.run(traveller_after(10)).position == (3, 0)


def test_an_interrupted_task_cancels_its_search():
    traveller = asyncio.run(traveller_after(1))
    assert traveller.search.cancelled()
    assert traveller.position == (0, 0)
