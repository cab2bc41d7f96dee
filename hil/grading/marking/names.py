"""How a pytest item's id tells both its scenario and its entrant."""

from __future__ import annotations

import re

from hil.grading.course import SCENARIOS

MARKED = "hil_marked"
"""The attribute of a report in which a result travels from an xdist worker."""

# Some versions of xdist add the group's name after an @.
_NODE_ID = re.compile(
    rf"(?:{SCENARIOS}/)?(?P<function>[^\[]*)\[(?:(?P<own>.*)-)?entrant(?P<index>[0-9]+)\](?:@.*)?",
    re.DOTALL,
)


def entrant_id(index: int) -> str:
    return f"entrant{index}"


def split_node_id(node_id: str) -> tuple[str, int]:
    """The scenario's id as a plain pytest run has it, and the entrant's index."""
    found = _NODE_ID.fullmatch(node_id)
    if found is None:
        raise ValueError(f"{node_id} is not a scenario")
    own = "" if found["own"] is None else f"[{found['own']}]"
    return found["function"] + own, int(found["index"])
