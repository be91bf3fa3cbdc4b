"""Drawing many figures on several cores. Matplotlib holds the GIL, so that takes processes."""

import gc
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from joblib.externals.loky import ProcessPoolExecutor

from lncsig_core.engine.schedule import Progress
from lncsig_core.report.figures import Rendered, render
from lncsig_core.report.layout import Plot

FIGURES_A_WORKER = 16  # a worker takes as long to start as about half of these take to draw


def render_all(
    plots: Sequence[Plot], formats: Sequence[str], jobs: int, progress: Progress
) -> list[Rendered]:
    """This process draws from one end of the list, while workers start and draw from the other."""
    waiting, done = deque(plots), dict[Plot, Rendered]()

    def draw(take: Callable[[], Plot], renderer: Callable[..., Rendered]) -> None:
        with suppress(IndexError):  # none is left
            while plot := take():
                done[plot] = renderer(plot.chart, plot.basis, formats)
                progress("Drawing", len(done), len(plots))

    def delegate() -> None:
        with ProcessPoolExecutor(1) as worker:
            draw(waiting.pop, lambda *job: worker.submit(render, *job).result())

    progress("Drawing", 0, len(plots))
    gc.freeze()  # figures are full of cycles, and each collection would search the whole run
    with ThreadPoolExecutor(jobs) as threads:
        try:
            for _ in range(min(jobs - 1, len(plots) // FIGURES_A_WORKER)):
                threads.submit(delegate)
            draw(waiting.popleft, render)
        finally:
            waiting.clear()
            gc.unfreeze()
    # A chart that could not be sent to a worker is drawn here after all.
    return [done.get(plot) or render(plot.chart, plot.basis, formats) for plot in plots]
