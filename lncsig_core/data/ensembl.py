"""Ensembl gene ids, which name the same gene with or without a version."""

import re

_ID = re.compile(r"(ENS[A-Z]*G\d{6,})(?:\.\d+(?:_\d+)?)?", re.IGNORECASE)


def unversioned(name: str) -> str:
    return found[1].upper() if (found := _ID.fullmatch(name)) else name


def is_ensembl(name: str) -> bool:
    return _ID.fullmatch(name) is not None
