"""Carry out a plan: remove what is gone, and put the rest through the stages."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from sqlalchemy import Connection

from libner.batch import stages
from libner.batch.changes.plan import Plan, SourceFile
from libner.batch.items.stage import assembled
from libner.batch.pool.growing import GrowingPool
from libner.batch.pool.tagging import Pool, start_pool
from libner.batch.reading.ahead import read_ahead
from libner.batch.recorder import Gone, OutOfTimeError, Packaging, Recorder
from libner.batch.report import Progress, Report
from libner.batch.routing import Router
from libner.batch.scans import OcrPlan, ocr_desk, ticket_maker, while_there_is_time
from libner.batch.settings import RunSettings

_MANY_FILES = 200


def _pool_on_demand(
    settings: RunSettings, report: Report, cleanup: ExitStack
) -> Callable[[Path | None], Pool]:
    """One pool serves all models. It is started with the first that is needed, or for OCR."""
    started: list[Pool] = []

    def pool(model: Path | None) -> Pool:
        if not started:
            started.append(start_pool(model, settings, report, cleanup))
        return started[0]

    return pool


def _with_early_start(
    sources: Iterable[SourceFile], pool: Callable[[None], Pool]
) -> Iterator[SourceFile]:
    for at, source in enumerate(sources):
        if at == 0 and isinstance(started := pool(None), GrowingPool):
            started.expect_much()
        yield source


def carry_out(
    plan: Plan,
    ocr: OcrPlan,
    index: Connection,
    run_id: int,
    router: Router,
    settings: RunSettings,
    report: Report,
) -> str:
    """Give the state that the run ends in."""
    report.counts["left"], size = plan.totals()
    try:
        with ExitStack() as cleanup:
            progress = cleanup.enter_context(closing(Progress(size, report.quiet)))
            recorder = cleanup.enter_context(Recorder(index, run_id, settings, report, progress))
            for batch in plan.to_remove():
                recorder.take([Gone(file_id, had_content) for *_, file_id, had_content in batch])
                recorder.commit()
            for files in plan.packaging():
                recorder.take(list(map(Packaging, files)))
            pool = _pool_on_demand(settings, report, cleanup)
            desk = ocr_desk(lambda: pool(None), settings, report, cleanup)
            tickets = ticket_maker(ocr, desk, index, run_id, report, progress)

            sources = stages.changed(plan.to_read(), recorder.take)
            is_local = settings.workers != 0 and not settings.ray_address
            if is_local and (settings.workers or report.counts["left"] > _MANY_FILES):
                sources = _with_early_start(sources, pool)
            contents = cleanup.enter_context(closing(read_ahead(sources, settings, tickets)))
            items = while_there_is_time(assembled(contents, settings.reading.limits))
            documents = stages.route(stages.described(items), router)
            try:
                for finished in stages.join(stages.tag(documents, index, pool, run_id, report)):
                    report.workers = pool(None).workers if report.backend else 0
                    recorder.take(finished)
            except OutOfTimeError:
                desk.finish()
                raise
    except OutOfTimeError:
        return "out_of_time"
    return "out_of_time" if desk.has_put_off else "done"
