"""The two compiler warnings that a beginner should hear of. The IDE shows neither by default."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from hil.build.diagnostics import Diagnostic
from hil.build.listing import Listing
from hil.language import Text
from hil.verdict import Explanation, Location

MOST_OF_A_KIND = 3

_NO_RETURN = Text(
    "A function that must return a value ends without one. In C++ the sketch may then crash or"
    " hang, even if the value is never used.",
    "値を返すはずの関数が、return せずに終わっています。"
    "C++ では、その値を使っていなくても、暴走したり止まったりすることがあります。",
)
_NO_RETURN_HINT = Text(
    "End the function with a return, or declare it void.",
    "関数の最後に return を書くか、戻り値の型を void にしてください。",
)
_ALWAYS_TRUE = Text(
    "A comparison in this loop is always true, so the loop may never end.",
    "このループの比較は常に真なので、ループが終わらないおそれがあります。",
)
_ALWAYS_TRUE_HINT = Text(
    "Make the counter an int. A uint8_t is always from 0 to 255.",
    "カウンターを int にしてください。uint8_t は常に 0 から 255 の範囲です。",
)


def explain_warnings(warnings: list[Diagnostic], listing: Listing) -> tuple[Explanation, ...]:
    no_return = (
        warning.where
        for warning in warnings
        if warning.where and warning.message.endswith("[-Wreturn-type]")
    )
    kinds = (
        (_NO_RETURN, _NO_RETURN_HINT, no_return),
        (_ALWAYS_TRUE, _ALWAYS_TRUE_HINT, endless_loops(warnings, listing)),
    )
    return tuple(
        Explanation(what, where, hint)
        for what, hint, places in kinds
        for where in islice(places, MOST_OF_A_KIND)
    )


def endless_loops(warnings: list[Diagnostic], listing: Listing) -> Iterator[Location]:
    for warning in warnings:
        if warning.where and "always true" in warning.message:
            line = listing.code_at(warning.where)
            # With && the rest of the condition may well end the loop.
            if re.match(rb"[\s}]*(?:for|while)\b", line) and b"&&" not in line:
                yield replace(warning.where, function=warning.function)
