"""The lane battle as a game on pygame-ce. From the repository's root: python -m examples.lane_battle"""

import argparse

import pygame

from .battle import Battle
from .controls import Controls
from .view import SIZE, View

STEP = 1 / 60


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("treeai: lane battle")
    view, clock = View(pygame.display.set_mode(SIZE)), pygame.Clock()
    controls = Controls(Battle(seed))
    while controls.playing:
        for event in pygame.event.get():
            controls.handle(event)
        controls.battle.update(STEP)
        view.draw(controls.battle)
        pygame.display.flip()
        clock.tick(1 / STEP)
    controls.battle.world.close()
    pygame.quit()


if __name__ == "__main__":
    main()
