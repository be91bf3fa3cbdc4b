from lncsig_core.cli import launch

launch()
