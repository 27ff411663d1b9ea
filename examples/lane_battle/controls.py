"""The mouse and the keys."""

import pygame

from .battle import Battle
from .view import FIELD, to_field

REACH = 3  # how near a click must be to pick a unit up


class Controls:
    def __init__(self, battle: Battle) -> None:
        self.battle = battle
        self.playing = True

    def handle(self, event: pygame.Event) -> None:
        match event.type:
            case pygame.QUIT:
                self.playing = False
            case pygame.KEYDOWN:
                self._press(event.key)
            case pygame.MOUSEBUTTONDOWN if FIELD.collidepoint(event.pos):
                self._click(to_field(event.pos), event.button)
            case pygame.MOUSEMOTION:
                self.battle.drag(to_field(event.pos).y)
            case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                self.battle.held = None

    def _press(self, key: int) -> None:
        if key == pygame.K_s:
            self.battle.switch_strategy()
        elif key == pygame.K_r:
            self.battle.world.close()
            self.battle = Battle(self.battle.seed + 1)
        elif key == pygame.K_ESCAPE:
            self.playing = False

    def _click(self, point: pygame.Vector2, button: int) -> None:
        near = [piece for piece in self.battle.units if piece.position.distance_to(point) <= REACH]
        if button == pygame.BUTTON_RIGHT:
            self.battle.send("ogre", point.y)
        elif button == pygame.BUTTON_LEFT and near:
            self.battle.held = min(near, key=lambda piece: piece.position.distance_to(point))
        elif button == pygame.BUTTON_LEFT:
            self.battle.send("scout", point.y)
