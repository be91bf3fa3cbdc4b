"""Each method's own part of the report."""

from collections.abc import Iterator

from lncsig_core.engine.analyses import Finding
from lncsig_core.engine.result import Result
from lncsig_core.output.files import file_path
from lncsig_core.report.layout import Block, Listing, Plot, Section
from lncsig_core.steps.outputs import Chart, Table


def methods_section(result: Result) -> Section:
    blocks = [
        Section(m, [_finding(m, f) for f in result.analyses.findings(m)], folded=True)
        for m in result.detailed
    ]
    return Section("Methods", blocks, "methods")


def _finding(method: str, finding: Finding) -> Section:
    def blocks() -> Iterator[Block]:
        basis = f"{finding.basis}, {finding.cohort}" if finding.cohort else finding.basis
        for item in finding.outputs:
            if isinstance(item, str):
                yield item
                continue
            path = file_path(method, finding.cohort, item.name)
            if isinstance(item, Table):
                yield Listing(item, f"analyses/{path}.csv", basis)
            elif isinstance(item, Chart):
                yield Plot(item, path, basis)

    return Section(finding.cohort or "Across cohorts", list(blocks()))
