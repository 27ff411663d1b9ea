"""Advice for the words that people bring from other tools."""

import re
from collections.abc import Collection

from treeai._core.diagnostics import closest, loose

# The keys that stand beside a node's kind. A line that starts with one is no list item.
MODIFIER_WORDS = frozenset(
    {"name", "description", "result", "if", "while", "cooldown", "chance", "max_runs", "claim", "services", "repeat"}
    | {"attempts", "timeout", "weight", "score", "every", "background", "on_exit", "uninterruptible", "ends_turn"}
)
# Our word, and what others call it. Spellings are compared without case or separators.
_OUR_WORDS = {
    "selector": "fallback select priority priorityselector selectorcomposite btselector",
    "reactive_selector": "reactivefallback dynamicselector activeselector selectorreactive",
    "reactive_sequence": "dynamicsequence sequencereactive",
    "sequence": "seq sequencewithmemory sequencestar sequencecomposite btsequence",
    "parallel": "parallelall simpleparallel concurrent",
    "random_selector": "probabilityselector randomfallback lotto",
    "wait": "sleep delay timer pause",
    "set": "setblackboard setvar assign script",
    "condition": "check checkvar scriptcondition assert",
    "subtree": "include branch tree call",
    "for_each": "foreach each",
    "log": "print consoleprint",
    "Succeed": "alwayssuccess success",
    "Fail": "alwaysfailure failure",
    "KeepRunning": "running idle",
    "attempts": "retry retries retryuntilsuccessful repeatuntilsuccess numattempts tries",
    "repeat": "loop repeater times numcycles keeprunninguntilfailure repeatuntilfailure",
    "timeout": "timelimit timelimiter",
    "max_runs": "runlimit limiter once runonce oneshot",
    "chance": "probability",
    "if": "when guard cond condition precondition",
    "while": "eternalguard aslongas",
    "event": "on trigger signal",
    "to": "target goto next then destination",
    "states": "children substates",
    "tasks": "actions do run",
    "children": "nodes child",
    "succeed": "policy successcount successthreshold",
    "blackboard": "vars variables keys params parameters",
    "root": "tree behavior",
    "behavior_tree": "behaviourtree tree bt",
    "state_tree": "statemachine fsm hsm",
    "with": "args params parameters",
    "do": "body child children",
    "every": "interval period",
    "description": "comment desc doc note notes",
    "name": "id label state",
    "id": "name",
    "at": "time",
    "position": "at pos location",
    "brain": "tree behavior behaviortree statetree ai",
    "unit": "type class unittype",
    "properties": "stats attributes props",
    "tags": "tag",
    "expect": "assert asserts assertions checks expectations",
    "timeline": "events",
    "step": "dt",
    "duration": "length seconds",
    "after": "timeout time wait",
    "outcome": "result status",
    "evaluators": "services",
    "parameters": "args params ports inputs",
    "reevaluation_interval": "interval every replaninterval",
    "max_assignments": "limit max count",
    "min_assignments": "min minimum atleast minunits",
    "commit_for": "commit commitment committime minduration lockfor holdfor",
    "replan_on_order_end": "replan replanonend replanonfinish replanoncomplete",
    "per": "by groupby countby perteam perintent",
    "extends": "base parent inherits inherit basedon",
    "follow": "track moving sticky",
    "facing": "lookat heading direction",
    "spacing": "gap distance separation",
    "score_adjustment": "score bonus",
    "max_assignees_per_target": "capacity max",
    "assets": "folders paths include",
    "plugins": "modules extensions",
    # Values.
    "forever": "infinite infinity inf .inf always true loop",
    "unlimited": "infinite infinity inf .inf none",
    "success": "succeed succeeded ok done pass true",
    "failure": "fail failed error false",
    "any": "one successonone",
    "all": "successonall",
    "in_order": "ordered first sequential",
    "location": "position point",
    "line": "row abreast",
    "column": "file singlefile",
    "wedge": "v vee arrow triangle",
    "circle": "ring",
    "team": "faction",
    "Optimal": "hungarian",
    "GreedyWithCapacity": "greedy",
    "number": "float double real",
    "integer": "int",
    "text": "str string",
    "boolean": "bool",
    "list": "array",
}
_PHRASES = {
    "inverter invert not": "Write 'result: invert' on the node itself",
    "forcesuccess alwayssucceed succeeder failureissuccess": "Write 'result: success' on the node itself",
    "forcefailure alwaysfail failer successisfailure": "Write 'result: failure' on the node itself",
    "memory": "'sequence' and 'selector' have memory; 'reactive_sequence' and 'reactive_selector' have none",
    "action task type": "Write the task's name as the key, as in 'Patrol: {}'",
    "decorator decorators": "Write each modifier, such as 'timeout' or 'if', as a key of the node itself",
    "unless": "Write 'if: not ...'",
    "else ifthenelse": "Put the branches in a 'selector', and give the first an 'if'",
}
# For the keys of anything but a node: the words, a key that shows where the advice applies, and the advice.
_KEY_PHRASES = (
    (
        "initial initialstate start default",
        "states",
        "The first state whose 'if' holds is selected, so put that one first",
    ),
    ("onenter enter onentry entry onexit exit ontick", "tasks", "What a state does goes under 'tasks'"),
    ("from source", "outcome", "A transition is written under the state that it leaves"),
    ("command commands", "intent", "A plan gives only an 'intent'. Units map it to a command, under 'intents'"),
    ("priority", "intent", "Earlier batches choose first. Only a direct order has a 'priority'"),
    ("filters filter", "intent", "Did you mean 'assignee_filters' or 'target_filters'?"),
    ("assigneesources targetsources sources", "batches", "Sources belong on RunTacticalAssignmentPlan"),
    ("health speed range damage power ammo", "properties", "Put it under 'properties'"),
    ("sequence selector reactivesequence reactiveselector parallel race", "root", "Put it under 'root'"),
)
_UNITS = {"ms": "msec msecs millis milliseconds", "s": "sec secs second seconds", "min": "m mins minute minutes"}


def our_word(word: str, options: Collection[str]) -> str | None:
    """Which of `options` other tools call `word`."""
    spelling = loose(word)
    return next((ours for ours, theirs in _OUR_WORDS.items() if ours in options and spelling in theirs.split()), None)


def meant(word: str, options: Collection[str]) -> str | None:
    """Which of `options` was most likely meant."""
    first = re.split(r"[\s:=：]", word.removeprefix("-"), maxsplit=1)[0]
    return first if first in options else our_word(word, options) or closest(word, options)


def key_advice(word: str, options: Collection[str]) -> str:
    """Advice for an unknown key that is no mere misspelling, or nothing."""
    for words, sign, phrase in _KEY_PHRASES:
        if sign in options and loose(word) in words.split():
            return phrase
    if ours := our_word(word, options):
        return f"Did you mean '{ours}'?"
    key, colon, value = word.partition(":")
    if colon and key in options:
        return f"Put a space after the colon: '{key}: {value}'"
    if word.startswith("-") and word[1:] in options:
        return f"Put a space after the dash: '- {word[1:]}'"
    if (entry := re.fullmatch(r"(\w+)\s*[=：]\s*(.*)", word)) and entry[1] in options:
        return f"A key takes a plain ':' and a space: '{entry[1]}: {entry[2]}'"
    if (call := re.fullmatch(r"(\w+)\((.*)\)", word)) and call[1] in options:
        return f"Write '{call[1]}: {{parameter: value}}'" if call[2] else f"Write '{call[1]}', without brackets"
    return ""


def decimal_comma(whole: str, decimals: str) -> str:
    thousands = f", or {whole}{decimals} if it separates thousands" if re.fullmatch(r"\d{3}", decimals) else ""
    return f"'{whole},{decimals}' has a decimal comma. Write {whole}.{decimals}{thousands}"


def number_advice(text: str) -> str:
    """Advice for what is nearly a number, or nothing."""
    if percent := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?%", text):
        return f"Write {float(percent[1]) / 100:g}"
    if re.fullmatch(r"\d{1,3}([_ '\u00a0\u202f]\d{3})+(\.\d+)?", text):
        return f"Write {re.sub(r'[^0-9.]', '', text)}"
    if re.match(r"[−–—]\d", text):
        return f"Its dash is typographic. Write -{text[1:40]}"
    return "A comment starts with '#'" if " //" in text else ""


def duration_advice(text: str) -> str:
    if amount := re.fullmatch(r"([\d.]+) ?([a-z]+)", text.lower()):
        return next((f"Write {amount[1]}{ours}" for ours, theirs in _UNITS.items() if amount[2] in theirs.split()), "")
    if clock := re.fullmatch(r"(\d{1,4}):(\d\d)", text):
        return f"For minutes and seconds, write {int(clock[1]) * 60 + int(clock[2])}s"
    return number_advice(text)


def node_advice(word: str) -> str:
    return next((phrase for words, phrase in _PHRASES.items() if loose(word) in words.split()), "")
