"""`lncsig simulate`."""

from pathlib import Path
from typing import Any

import click

from lncsig_core.simulation.settings import Simulate
from lncsig_core.spec.help import help_of


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="simulated")
@click.option(
    "--validation", default=150, show_default=True, help="Patients of a second, array cohort."
)
def command(folder: Path, **options: Any) -> None:
    """Write simulated cohorts, their truth and a spec."""
    from lncsig_core.api.simulating import simulate

    given = {name: value for name, value in options.items() if value is not None}
    click.echo(f"Run it with: lncsig run {simulate(**given).save(folder)}")


command.params += [
    click.Option(
        [f"--{parameter.name.replace('_', '-')}"],
        metavar="N" if "number" in parameter.type else "NAME",
        help=f"{parameter.help[0].upper()}{parameter.help[1:]}  [default: {parameter.default}]",
    )
    for parameter in help_of(Simulate).parameters
]
