from types import SimpleNamespace

import treeai


class Arena(treeai.Game):
    binding = treeai.Binding(position="pos")

    def start(self, world):
        self.calls = ["start"]
        world.spawn("flag", position=(3, 3))

    def create_body(self, id, unit, position):
        return None if id == "flag" else SimpleNamespace(pos=(round(position.x), round(position.y)))

    def close(self):
        self.calls.append("close")


def test_a_world_starts_its_game_asks_it_for_bodies_and_closes_it_once(load):
    with treeai.World(load(""), game=(game := Arena())) as world:
        assert world.spawn(position=(1.2, 1.9)).position == (1, 2)
        assert world.actor("flag").body is None
        world.close()
    assert game.calls == ["start", "close"]


def test_what_start_spawns_gives_way_to_a_save(load):
    world = treeai.World(load(""), game=Arena())
    world.actor("flag").position = (5, 5)
    world.save("save.json")
    [flag] = treeai.World.restore("save.json", world.assets, game=Arena()).actors
    assert flag.position == (5, 5)


def test_any_other_object_is_left_alone(load):
    calls = []
    with treeai.World(load(""), game=SimpleNamespace(start=calls.append, close=calls.append, binding=1)) as world:
        assert world.spawn().body is None
    assert calls == []


def test_a_restore_that_is_not_given_the_game_or_a_setup_keyword_says_so(load):
    world = treeai.World(load(""), game=treeai.Game(), py_trees_setup={"radio": 1, "map": 2})
    world.save("save.json")
    game, radio = treeai.World.restore("save.json", world.assets, py_trees_setup={"map": 2}).diagnostics
    assert "had a game" in game.message
    assert "py_trees_setup['radio']" in radio.message
