"""Drawing. It reads the sprites and the lanes, and changes nothing."""

import pygame

import treeai

from .battle import BASE_HEALTH, COSTS, HEIGHT, MOST_ENERGY, WIDTH, Battle, Piece

SCALE = 7
FIELD = pygame.Rect(110, 70, WIDTH * SCALE, HEIGHT * SCALE)
SIZE = (FIELD.right + FIELD.left, FIELD.bottom + 44)
BACKGROUND, INK, FAINT = pygame.Color(18, 18, 26), pygame.Color(240, 240, 245), pygame.Color(170, 170, 190)
BLUE, PURPLE, RED = pygame.Color(24, 56, 140), pygame.Color(74, 38, 100), pygame.Color(140, 30, 34)
SIDES = {"left": pygame.Color(120, 190, 255), "right": pygame.Color(255, 140, 120)}
RADII = {"scout": 7, "guard": 11, "ogre": 17}
HELP = (
    f"Click: scout ({COSTS['scout']})     Right click: ogre ({COSTS['ogre']})     "
    "Drag a unit to another lane     S: strategy     R: restart     Esc: quit"
)


def to_screen(point: pygame.Vector2) -> pygame.Vector2:
    return pygame.Vector2(point) * SCALE + FIELD.topleft


def to_field(pixel: tuple[int, int]) -> pygame.Vector2:
    x, y = (pygame.Vector2(pixel) - FIELD.topleft) / SCALE
    return pygame.Vector2(pygame.math.clamp(x, 0, WIDTH), pygame.math.clamp(y, 0, HEIGHT))


def shade(balance: float) -> pygame.Color:
    return PURPLE.lerp(RED if balance > 0.5 else BLUE, abs(2 * balance - 1))


class View:
    def __init__(self, screen: pygame.Surface) -> None:
        self.screen = screen
        self.small, self.large = pygame.Font(None, 22), pygame.Font(None, 64)

    def draw(self, battle: Battle) -> None:
        self.screen.fill(BACKGROUND)
        for lane in battle.world.lanes:
            self._lane(lane)
        for piece in battle.units:
            self._unit(piece, piece is battle.held)
        self._status(battle)
        if battle.loser is not None:
            banner = self.large.render(
                " You win " if battle.loser == "right" else " The AI wins ", True, INK, BACKGROUND
            )
            self.screen.blit(banner, banner.get_rect(center=FIELD.center))

    def _lane(self, lane: treeai.Lane) -> None:
        strip = pygame.Rect(to_screen((0, lane.low)), (FIELD.width, (lane.high - lane.low) * SCALE - 2))
        self.screen.fill(shade(lane.power_balance), strip)
        for side, x, count, power in (
            ("left", FIELD.left / 2, lane.left_count, lane.left_power),
            ("right", FIELD.right + FIELD.left / 2, lane.right_count, lane.right_power),
        ):
            if count:
                self._text(f"{count} unit{'s' * (count > 1)}", SIDES[side], center=(x, strip.centery - 10))
                self._text(f"power {power:g}", SIDES[side], center=(x, strip.centery + 10))
        self._text(f"lane {lane.index}: {lane.power_balance:.2f}", FAINT, topleft=(strip.left + 6, strip.top + 3))

    def _unit(self, piece: Piece, is_held: bool) -> None:
        centre, radius = to_screen(piece.position), RADII[piece.kind]
        pygame.draw.aacircle(self.screen, INK if is_held else BACKGROUND, centre, radius + 2)
        pygame.draw.aacircle(self.screen, SIDES[piece.owner], centre, radius)
        bar = pygame.Rect(centre.x - radius, centre.y - radius - 8, 2 * radius, 3)
        self._bar(bar, piece.health / piece.full_health, INK)

    def _status(self, battle: Battle) -> None:
        for side, name, x in (("left", "Your base", FIELD.left), ("right", "The AI's base", FIELD.right - 200)):
            health = battle.bases[side].health
            self._text(f"{name}: {health:g}", SIDES[side], topleft=(x, 12))
            self._bar(pygame.Rect(x, 32, 200, 10), health / BASE_HEALTH, SIDES[side])
        self._text(f"Energy: {int(battle.energy)}", INK, topleft=(FIELD.left, 48))
        self._bar(pygame.Rect(FIELD.left + 85, 52, 115, 7), battle.energy / MOST_ENERGY, INK)
        self._text(f"Strategy: {battle.strategy}", INK, topleft=(FIELD.right - 200, 48))
        self._text(HELP, FAINT, center=(FIELD.centerx, FIELD.bottom + 22))

    def _bar(self, rect: pygame.Rect, share: float, colour: pygame.Color) -> None:
        self.screen.fill(BACKGROUND.lerp(FAINT, 0.3), rect)
        self.screen.fill(colour, (rect.topleft, (rect.width * share, rect.height)))

    def _text(self, text: str, colour: pygame.Color, **where: tuple[float, float]) -> None:
        image = self.small.render(text, True, colour)
        self.screen.blit(image, image.get_rect(**where))
