from lncsig_core.cli import main

main(prog_name="lncsig")
