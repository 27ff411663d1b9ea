"""The screen and the keyboard."""

import numpy as np
import tcod.console
import tcod.context
import tcod.event
from tcod.event import KeySym

from rogue.dungeon import MOVES, REST, Dungeon

COLUMNS, ROWS, MESSAGES = 42, 20, 5
LIT, REMEMBERED, TEXT = (200, 180, 120), (70, 70, 100), (190, 190, 190)
KEYS = {KeySym(ord(key)): key for key in (*MOVES, REST)}
KEYS |= {KeySym.LEFT: "h", KeySym.DOWN: "j", KeySym.UP: "k", KeySym.RIGHT: "l"}


def draw(dungeon: Dungeon) -> tcod.console.Console:
    console = tcod.console.Console(COLUMNS, ROWS, order="F")
    hero = dungeon.hero
    visible = dungeon.view_from(hero) if hero else np.ones_like(dungeon.floor)
    dungeon.explored |= visible
    for x, y in np.argwhere(dungeon.explored).tolist():
        console.print(x, y, text="." if dungeon.floor[x, y] else "#", fg=LIT if visible[x, y] else REMEMBERED)
    for entity in dungeon.entities:
        if visible[entity.xy]:
            console.print(*entity.xy, text=entity.kind.glyph, fg=entity.kind.color)
    health = f"HP {hero.hp}/{hero.kind.hp}" if hero else "You are dead"
    console.print(0, ROWS - MESSAGES - 2, text=f"{health}  Round {dungeon.round}  Monsters {len(dungeon.monsters)}")
    console.print(0, ROWS - MESSAGES, text="\n".join(dungeon.messages[-MESSAGES:]), fg=TEXT)
    return console


def frame(context: tcod.context.Context, session) -> bool:
    """Draw, and take the keys. Returns false once the player quits."""
    context.present(draw(session.dungeon), keep_aspect=True)
    for event in tcod.event.wait(timeout=1 / 30):  # not for ever, since the session has a debugger to answer
        match event:
            case tcod.event.Quit() | tcod.event.KeyDown(sym=KeySym.ESCAPE):
                return False
            case tcod.event.KeyDown(sym=KeySym.S):
                session.save()
            case tcod.event.KeyDown(sym=key) if key in KEYS:
                session.press(KEYS[key])
    session.update()
    return True


def open_window() -> tcod.context.Context:
    return tcod.context.new(columns=COLUMNS, rows=ROWS, title="The crypt")
