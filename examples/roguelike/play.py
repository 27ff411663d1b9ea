"""Starts the game: python examples/roguelike/play.py [--studio] [SAVE]"""

import argparse
from contextlib import nullcontext
from pathlib import Path

from rogue.window import frame, open_window
from rogue_ai import Session

import treeai

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A small roguelike.")
    parser.add_argument("save", nargs="?", type=Path, default="crypt.save", help="the file to go on from and save to")
    parser.add_argument("--studio", action="store_true", help="print an address at which to debug the game")
    arguments = parser.parse_args()
    session = Session(arguments.save)
    debugger = treeai.Studio(session.world) if arguments.studio else nullcontext()
    with session.world, debugger as session.studio, open_window() as context:
        while frame(context, session):
            pass
