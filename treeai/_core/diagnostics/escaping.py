"""Showing a user's text where control characters would be obeyed: in a terminal, a log or a graph."""

import logging
import re

# Besides the control characters: those that break a line or reorder it, and those that UTF-8 or XML cannot hold.
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escaped(text: str) -> str:
    r"""The text on one line, with each control character as an escape such as `\x1b`."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def escaped_lines(text: str) -> str:
    """The text with each control character as an escape, except for its line feeds."""
    return "\n".join(map(escaped, text.split("\n")))


def escaping_logger(name: str) -> logging.Logger:
    """The logger of that name, which from now on escapes its messages and tracebacks for every handler."""
    logger = logging.getLogger(name)
    logger.addFilter(_escape_record)
    return logger


def _escape_record(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    if (safe := escaped_lines(message)) != message:
        record.msg = safe
        record.args = ()
    if record.exc_info:
        record.exc_text = escaped_lines(logging.Formatter().formatException(record.exc_info))
    return True
