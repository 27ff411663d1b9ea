"""Advice for the words that people bring from other tools."""

from collections.abc import Collection

from treeai._core.names import loose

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
    "blackboard": "vars variables keys",
    "root": "tree behavior",
    "behavior_tree": "behaviourtree tree bt",
    "state_tree": "statemachine fsm hsm",
    "with": "args params parameters",
    "do": "body child children",
    "every": "interval period",
}
_PHRASES = {
    "inverter invert not": "Write 'result: invert' on the node itself",
    "forcesuccess alwayssucceed succeeder failureissuccess": "Write 'result: success' on the node itself",
    "forcefailure alwaysfail failer successisfailure": "Write 'result: failure' on the node itself",
    "memory": "'sequence' and 'selector' have memory; 'reactive_sequence' and 'reactive_selector' have none",
    "action task type": "Write the task's name as the key, as in 'Patrol: {}'",
    "decorator decorators": "Write each modifier, such as 'timeout' or 'if', as a key of the node itself",
}


def our_word(word: str, options: Collection[str]) -> str | None:
    """Which of `options` other tools call `word`."""
    spelling = loose(word)
    return next((ours for ours, theirs in _OUR_WORDS.items() if ours in options and spelling in theirs.split()), None)


def key_advice(word: str, options: Collection[str]) -> str:
    """Advice for an unknown key that is no mere misspelling, or nothing."""
    if ours := our_word(word, options):
        return f"Did you mean '{ours}'?"
    key, colon, value = word.partition(":")
    if colon and key in options:
        return f"Put a space after the colon: '{key}: {value}'"
    if word.startswith("-") and word[1:] in options:
        return f"Put a space after the dash: '- {word[1:]}'"
    return ""


def node_advice(word: str) -> str:
    return next((phrase for words, phrase in _PHRASES.items() if loose(word) in words.split()), "")
