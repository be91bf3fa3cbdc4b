"""What steps learn: frozen numbers, text and arrays, which only the core serialises."""

from collections.abc import Sized
from typing import Any, ClassVar

from attrs import frozen
from numpy.typing import NDArray

TYPES: dict[str, type["Learned"]] = {}


@frozen(eq=False)
class Learned:
    """Subclass as a frozen attrs class; that registers it, and it needs no saving code.

    Fields may be bool, int, float, str, None, `Floats`, `Ints`, `Bools`, `Names`, tuples of
    these, or other learned objects. Saved files name the class as `package.Class`, so keep both
    names and the fields. A class that holds anything else sets `exportable = False`.
    """

    exportable: ClassVar[bool] = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        TYPES[cls.tag()] = cls

    @classmethod
    def tag(cls) -> str:
        return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"

    @property
    def needs(self) -> frozenset[str]:
        """What scoring reads besides expression: `cnv`, `protein`, `library_size`, `all_genes`."""
        return frozenset()

    @staticmethod
    def check_lengths(names: Sized, *arrays: NDArray[Any]) -> None:
        """Refuse arrays that numpy would silently broadcast against `names`."""
        if any(array.shape != (len(names),) for array in arrays):
            raise ValueError(f"each list of numbers must have {len(names)} entries, one a name")
