"""The game's rules, and all of its contact with treeai."""

from pathlib import Path

import pygame

import treeai

ROOT = Path(__file__).parents[2]
ASSETS = [ROOT / "trees/lane_spawner.yaml", ROOT / "trees/marcher.yaml", ROOT / "plans/lane_units.yaml"]
WIDTH, HEIGHT = 100, 80
BASE_HEALTH = 150
STRATEGIES = ("power_balance", "unit_count", "random")
COSTS = {"scout": 1, "ogre": 3}
MOST_ENERGY, ENERGY_A_SECOND = 6, 0.75


class Piece(pygame.sprite.Sprite):
    """The game's own object. As an actor's body, it holds the only copy of that actor's position and health."""

    def __init__(self, kind: str, side: str, position: tuple[float, float]) -> None:
        super().__init__()
        self.kind, self.owner = kind, side
        self.position = pygame.Vector2(position)


class Battle:
    def __init__(self, seed: int = 0) -> None:
        self.seed = seed
        self.world = treeai.World(self._load(), seed=seed, bounds=[(0, 0), (WIDTH, HEIGHT)])
        self.units = pygame.sprite.Group()
        self.bases = {"left": self._add_base("left", 0), "right": self._add_base("right", WIDTH)}
        self.ai = self.world.spawn("ai", brain="lane_spawner", side="right")
        self.energy = float(MOST_ENERGY)
        self.held: Piece | None = None

    def _load(self) -> treeai.Assets:
        registry = treeai.Registry()
        registry.add_plugin("treeai.sandbox")

        # The shipped tree is unchanged, but its Spawn now makes one of our sprites.
        @registry.task(replace=True)
        def spawn(
            ctx: treeai.Context, unit: treeai.UnitName, brain: treeai.TreeName, position: treeai.Position
        ) -> None:
            self._add_unit(unit, ctx.actor.side, position, brain)

        return treeai.load(*ASSETS, registry=registry)

    def _add_base(self, side: str, x: float) -> Piece:
        base = Piece("base", side, (x, HEIGHT / 2))
        self.world.spawn(body=base, side=side, tags=["Base"], properties={"health": BASE_HEALTH})
        return base

    def _add_unit(self, kind: str, side: str, position: tuple[float, float], brain: str = "marcher") -> Piece:
        piece = Piece(kind, side, position)
        # The unit type fills in what the sprite lacks: health, power, speed and the rest.
        piece.actor = self.world.spawn(body=piece, unit=kind, brain=brain, side=side, team=side)
        piece.full_health = piece.health
        self.units.add(piece)
        return piece

    @property
    def strategy(self) -> str:
        return self.ai.brain.blackboard["strategy"]

    @property
    def loser(self) -> str | None:
        return next((side for side, base in self.bases.items() if base.health <= 0), None)

    def switch_strategy(self) -> None:
        self.ai.brain.blackboard["strategy"] = STRATEGIES[(STRATEGIES.index(self.strategy) + 1) % len(STRATEGIES)]

    def send(self, kind: str, y: float) -> None:
        """The player's move, if there is energy for it."""
        if self.energy >= COSTS[kind] and self.loser is None:
            self.energy -= COSTS[kind]
            self._add_unit(kind, "left", (0, y))

    def drag(self, y: float) -> None:
        if self.held is not None:
            self.held.position.y = y
            self.world.lanes.report(self.held.actor)  # or the lanes would learn of it at its next report

    def update(self, dt: float) -> None:
        if self.loser is not None:
            return
        self.energy = min(self.energy + ENERGY_A_SECOND * dt, MOST_ENERGY)
        pinned = self.held.position.copy() if self.held else None
        self.world.tick(dt)
        if self.held is not None:
            self.held.position = pinned
        for piece in self.units.sprites():
            if piece.actor.removed:
                piece.kill()
        if self.held is not None and not self.held.alive():
            self.held = None
