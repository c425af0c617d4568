"""Dimensions and rules as people type them in a form."""

import re
from typing import Any

from models_zoo.blueprints import Setting
from search import SpaceError
from search.dimensions import spelled

RANGE = re.compile(r"(\S+?)\s*(?:\.\.+|\sto\s)\s*(\S+)(\s+log)?", re.IGNORECASE)
RULE = re.compile(r"\s*(\w+)\s*(<=|>=|==|!=|<|>|=)\s*(\S+)\s*")


def parse_numbers(text: str, setting: Setting) -> dict[str, Any]:
    """A list, "2, 4, 8", or a range, "0.001 to 0.1 log"."""
    if not setting.integer and "." not in text and re.search(r"\d,\d+(?![\de])", text):
        raise SpaceError("Write decimals with a point, and put a space after each comma.")
    if found := RANGE.fullmatch(text):
        flags = {"log": bool(found[3]), "integer": setting.integer}
        ends = [_number(end, setting) for end in found.group(1, 2)]
        return {"range": ends} | {name: True for name, on in flags.items() if on}
    return {"ordered": [_number(word, setting) for word in re.findall(r"[^\s,;\[\]]+", text)]}


def format_numbers(entry: dict[str, Any]) -> str:
    if "range" in entry:
        return " to ".join(map(str, entry["range"])) + (" log" if entry.get("log") else "")
    return ", ".join(map(str, entry.get("ordered") or entry["choice"]))


def parse_rules(text: str) -> list[dict[str, Any]]:
    rules = []
    for line in filter(str.strip, text.splitlines()):
        if not (found := RULE.fullmatch(line)):
            raise SpaceError(f"'{line}' is not a rule. Write one a line, as in: layers >= 4")
        left, op, right = found.groups()
        rules.append({"left": left, "op": "==" if op == "=" else op, "right": _value(right)})
    return rules


def format_rules(rules: list[dict[str, Any]]) -> str:
    return "\n".join(f"{rule['left']} {rule['op']} {spelled(rule['right'])}" for rule in rules)


def _number(word: str, setting: Setting) -> float:
    if not setting.accepts(value := _value(word)):
        raise SpaceError(f"Each value must be {setting.expectation}, not '{word}'.")
    return int(value) if setting.integer else float(value)


def _value(word: str) -> Any:
    try:
        return int(word) if word.isdecimal() else float(word)
    except ValueError:
        return {"true": True, "false": False}.get(word.lower(), word)
