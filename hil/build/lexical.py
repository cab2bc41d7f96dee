"""What can be told from a source file's bytes without a parser, which is slow to import."""

from __future__ import annotations

import re

_COMMENT_OR_LITERAL = re.compile(
    rb"""(?P<comment> //[^\r\n]* | /\*.*?(?:\*/|\Z) )
       | "(?:[^"\\\r\n]|\\.)*+"?
       | (?<!\w)'(?:[^'\\\r\n]|\\.)*+'?""",
    re.DOTALL | re.VERBOSE,
)
_ALL_BUT_LINE_ENDS = bytes(byte if byte in b"\r\n" else 0x20 for byte in range(256))
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*["<]([^"<>\r\n]+)[">]')
_SETUP_OR_CONDITION = re.compile(rb"#[ \t]*(if|endif)|\bvoid\s+setup\s*\(\s*(?:void\s*)?\)\s*\{")


def blank(source: bytes) -> bytes:
    """Spaces in place of everything but the line ends."""
    return source.translate(_ALL_BUT_LINE_ENDS)


def without_comments(source: bytes) -> bytes:
    return _COMMENT_OR_LITERAL.sub(lambda m: blank(m[0]) if m["comment"] else m[0], source)


def bare_code(source: bytes) -> bytes:
    """The source with its comments and its quoted text blanked, and every offset unchanged."""
    return _COMMENT_OR_LITERAL.sub(lambda match: blank(match[0]), source)


def included_names(source: bytes) -> list[str]:
    names = _INCLUDE.findall(without_comments(source))
    return [name.decode(errors="replace").replace("\\", "/") for name in names]


def defines_setup(source: bytes) -> bool:
    """Whether it defines `setup()` outside any `#if`, and so is a whole sketch, not a tab."""
    depth = 0
    for match in _SETUP_OR_CONDITION.finditer(bare_code(source)):
        if match[1]:
            depth += 1 if match[1] == b"if" else -1
        elif depth == 0:
            return True
    return False
