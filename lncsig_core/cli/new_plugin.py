"""`lncsig new-plugin`."""

import shlex
from pathlib import Path

import click

from lncsig_core.scaffold.plugin import KINDS, new_plugin


@click.command()
@click.argument("name")
@click.option("--kind", type=click.Choice(KINDS), default="screen", show_default=True)
@click.option("--out", type=click.Path(path_type=Path), help="[default: lncsig-NAME]")
def command(name: str, kind: str, out: Path | None) -> None:
    """Start a plugin package with a working step."""
    folder = new_plugin(name, kind, out)
    place = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    click.echo(f"Wrote {folder}. Edit the step in its __init__.py, then:")
    for line in (
        f"pip install -e {place}",
        f"lncsig check-plugin {name}",
        f"lncsig run {place}/spec.yaml",
    ):
        click.echo(f"  {line}")
