"""A spec as a tree of values that know where they were written."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from attrs import frozen

from lncsig_core.errors import InputError

LARGEST_FILE = 2**20
MOST_NODES = 100_000  # counted after aliases are expanded
DEEPEST = 40
STANDARD_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "map", "seq", "merge", "value"}


@frozen(eq=False)
class Node:
    """`value` is a dict or list of nodes, or a scalar.

    YAML scalars stay text until the expected type is known, so that the gene `NO` is not
    false and `1e-5` is a number. `bare` marks one written without quotes.
    """

    value: Any
    where: str
    folder: Path
    bare: bool = False

    def error(self, message: object) -> InputError:
        return InputError(f"{self.where}: {message}")

    @property
    def is_null(self) -> bool:
        if isinstance(self.value, str):
            return self.value.lower() == "none" or (
                self.bare and self.value.lower() in ("", "~", "null")
            )
        return self.value is None

    @property
    def shown(self) -> str:
        if isinstance(self.value, dict | list):
            return "keys and values" if isinstance(self.value, dict) else "a list"
        if hasattr(self.value, "columns"):  # printing a DataFrame is slow, and says little
            return "a table"
        return "nothing" if self.is_null else f"'{str(self.value)[:60]}'"


def read_nodes(path: Path, shown: str | None = None) -> Node:
    name = shown or str(path)
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise InputError(f"{name}: a spec holds at most {LARGEST_FILE // 2**20} MiB")
        root = yaml.compose(data, Loader=yaml.SafeLoader)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        since = (
            f" ({error.context} on line {error.context_mark.line + 1})"
            if error.context_mark
            else ""
        )
        hint = ". Indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        if "\xa0".encode() in data:
            hint += ". The file has a no-break space, as pasted text often does: retype it"
        raise InputError(
            f"{name}, line {line}: not valid YAML: {error.problem}{since}{hint}"
        ) from None
    except yaml.reader.ReaderError as error:
        raise InputError(
            f"{name}, character {error.position + 1}: not UTF-8 or UTF-16 text ({error.reason})"
        ) from None
    except RecursionError:
        raise InputError(f"{name}: nested more than {DEEPEST} levels deep") from None
    except (ValueError, OverflowError) as error:
        raise InputError(f"{name}: not valid YAML: {error}") from None
    if root is None:
        raise InputError(f"{name}: the file is empty")
    return _from_yaml(root, root, name, path.absolute().parent, itertools.count(), 0)


def _check_size(where: str, count: Iterator[int], depth: int) -> None:
    if depth > DEEPEST:
        raise InputError(f"{where}: nested more than {DEEPEST} levels deep")
    if next(count) > MOST_NODES:
        raise InputError(f"{where}: more than {MOST_NODES:,} values, with aliases expanded")


def _from_yaml(
    node: yaml.Node, key: yaml.Node, name: str, folder: Path, count: Iterator[int], depth: int
) -> Node:
    def child(item: yaml.Node, its_key: yaml.Node) -> Node:
        return _from_yaml(item, its_key, name, folder, count, depth + 1)

    where = f"{name}, line {key.start_mark.line + 1}"
    _check_size(where, count, depth)
    if node.tag.removeprefix("tag:yaml.org,2002:") not in STANDARD_TAGS:
        raise InputError(f"{where}: the tag {node.tag} is not allowed; a spec is plain data")
    if isinstance(node, yaml.ScalarNode):
        return Node(node.value, where, folder, bare=not node.style)
    if isinstance(node, yaml.SequenceNode):
        return Node([child(item, item) for item in node.value], where, folder)
    entries: dict[str, Node] = {}
    merged: dict[str, Node] = {}
    for key_node, value_node in node.value:
        value = child(value_node, key_node)
        if not isinstance(key_node, yaml.ScalarNode):
            raise value.error("a key must be a name")
        if key_node.tag.endswith(":merge") and isinstance(value.value, dict):
            merged = value.value | merged
        elif key_node.value in entries:
            first = entries[key_node.value].where.rpartition(", ")[2]
            raise value.error(f"'{key_node.value}' is given twice; it is also on {first}")
        else:
            entries[key_node.value] = value
    return Node(merged | entries, where, folder)


def as_nodes(value: Any, where: str = "spec", folder: Path | None = None) -> Node:
    """A spec given in Python. Its paths are relative to `folder`, or else the working folder."""
    count, base = itertools.count(), folder or Path.cwd()

    def walk(item: Any, place: str, depth: int) -> Node:
        _check_size(place, count, depth)
        if isinstance(item, Mapping):
            item = {str(k): walk(v, f"{place}.{k}".lstrip("."), depth + 1) for k, v in item.items()}
        elif isinstance(item, list | tuple):
            item = [walk(v, f"{place}[{i}]", depth + 1) for i, v in enumerate(item)]
        return Node(item, place, base)

    return walk(value, where, 0)
