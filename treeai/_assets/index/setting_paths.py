"""What the steps of a setting's path stand for, as in `plan.combat.batches.Engage.allocator`."""

from treeai._language.yaml.items import Item

EVERY = "*"


def entries_named(entries: list[Item], step: str) -> list[int]:
    named = [index for index, entry in enumerate(entries) if step in (label(entry), EVERY)]
    return named or [index for index in range(len(entries)) if step == str(index)]


def label_of(entry: Item) -> Item | None:
    return entry.get("name") or (entry.get("spawn") or entry).get("id")


def label(entry: Item) -> str | None:
    named = label_of(entry)
    return named.text if named else None
