"""`lncsig fetch`."""

from pathlib import Path

import click


@click.command()
@click.argument("name")
@click.option("--out", "-o", type=click.Path(path_type=Path), help="The folder.  [default: NAME]")
@click.option(
    "--values", default="counts", show_default=True, help="For TCGA: counts, tpm, fpkm or fpkm-uq."
)
@click.option("--mirror", metavar="URL", help="A server with the same paths as the services.")
def command(name: str, out: Path | None, values: str, mirror: str | None) -> None:
    """Download a TCGA project, a GEO series or a GENCODE annotation.

    NAME looks like TCGA-LUAD, GSE50081 or gencode-36. For TCGA a spec is written too.
    """
    from lncsig_core.start.fetch import fetch

    for path in fetch(name, out, values=values, mirror=mirror):
        click.echo(
            f"Run it with: lncsig run {path} --out results" if path.suffix == ".yaml" else path
        )
