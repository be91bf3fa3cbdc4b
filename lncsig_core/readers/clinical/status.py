"""Reading whether follow-up ended in the event."""

import math
import re

import numpy as np

from lncsig_core.data.arrays import Floats
from lncsig_core.errors import InputError, some
from lncsig_core.readers.clinical.table import Column
from lncsig_core.readers.clinical.vocabulary import bare
from lncsig_core.readers.tables.cells import is_gap, is_number, key, words

_EVENT = words(
    "dead deceased died death event recurred progressed recurredprogressed progression "
    "relapse relapsed recurrence"
)
_NO_EVENT = words(
    "alive living censored censor noevent diseasefree progressionfree norelapse "
    "norecurrence noprogression"
)
_WORDS = dict.fromkeys(_EVENT, 1.0) | dict.fromkeys(_NO_EVENT, 0.0)
_FLAGS = dict.fromkeys(["1", "true", "t", "yes", "y"], 1.0)
_FLAGS |= dict.fromkeys(["0", "false", "f", "no", "n"], 0.0)


def _plain(cell: str) -> str:
    if is_number(cell):
        return f"{float(cell):g}"
    return cell if key(cell).isdigit() else key(cell) or cell  # `1+` is not 1


def _legend(name: str) -> dict[str, float]:
    """The codes that a name such as `Censor (alive=0; dead=1)` explains."""
    pairs = re.findall(r"([a-z]+)\s*[=:]\s*(\d)", name.casefold())
    pairs += [(w, code) for code, w in re.findall(r"(\d)\s*[=:]\s*([a-z]+)", name.casefold())]
    legend = {code: _WORDS[word] for word, code in pairs if word in _WORDS}
    if len(legend) == 1 and set(legend) < {"0", "1"}:
        ((code, state),) = legend.items()
        legend[str(1 - int(code))] = 1 - state
    return legend


def _flags(column: Column, named: bool) -> dict[str, float]:
    """What 0 and 1, or yes and no, mean under this name; nothing if it leaves that open."""
    name = column.name.casefold()
    # Sources disagree on whether 1 under "censor" is a death. Naming the column says that it is.
    reversible = re.search("censored|alive|living" if named else "cens|alive|living", bare(name))
    unread_legend = re.search(r"[(\[](?=.*\d).*(alive|living|cens|dead|death|deceased)", name)
    answers = {"yes", "y"} & set(map(key, column.levels))
    survived = answers and re.fullmatch("(surviv(al|ed)|surv|vital|os)(status)?", bare(name))
    return _legend(name) or ({} if reversible or unread_legend or survived else _FLAGS)


def _codes(column: Column, named: bool) -> dict[str, float]:
    """The meaning of each of the column's values."""
    flags = _flags(column, named)
    codes = {}
    for cell in column.levels:
        labelled = re.fullmatch(r"([01])\s*:\s*(\D.*)", cell)  # cBioPortal's 1:DECEASED
        state = _WORDS.get(key(labelled[2]), float(labelled[1])) if labelled else None
        codes[_plain(cell)] = (_WORDS | flags).get(_plain(cell), state)
    strange = [cell for cell in column.levels if codes[_plain(cell)] is None]
    if not strange:
        return {code: state for code, state in codes.items() if state is not None}
    if set(codes) <= {"1", "2"}:
        cause, example = "the status is coded 1 and 2", "[2]"
    elif not flags and set(codes) <= set(_FLAGS):
        cause, example = "the name leaves open which value marks the event", "[1] or [0]"
    else:
        line = column.cells.index[column.cells == strange[0]][0]
        cause = f"'{strange[0]}' ({column.cells.index.name} {line}) is not a known status"
        example = "[...]"
    raise InputError(
        f"{column.place}: {cause}; the column holds {some(column.levels)}. "
        f"List the values that mean the event, as in `event_values: {example}`."
    )


def read_status(column: Column, event_values: tuple[str | int, ...], named: bool) -> Floats:
    """1 for the event, 0 for none and NaN for a gap. `named`: the spec chose this column."""
    if event_values:
        codes = dict.fromkeys(map(_plain, column.levels), 0.0)
        for value in map(str, event_values):
            if _plain(value) not in codes:
                raise InputError(
                    f"{column.place}: `event_values` lists '{value}', "
                    f"but the column holds {some(column.levels)}"
                )
            codes[_plain(value)] = 1.0
    else:
        codes = _codes(column, named)
    states = column.convert(lambda cell: math.nan if is_gap(cell) else codes[_plain(cell)])
    return np.array(states, dtype=np.float64)
