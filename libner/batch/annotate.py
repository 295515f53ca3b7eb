"""The main job: compare a collection with its index, and bring the index up to date."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from libner.batch.plan import Plan, empty_plan
from libner.batch.planner import Planner
from libner.batch.reading import is_unsupported
from libner.batch.report import Report
from libner.batch.scan import printable, resolve_paths
from libner.batch.scope import Scope, scopes_of
from libner.batch.settings import RunSettings
from libner.errors import LibnerError, NoIndexError
from libner.index import taggings
from libner.index.collections import add_collections
from libner.index.database import index_files, open_for_run, open_index, write_transaction
from libner.index.runs import end_run, start_run
from libner.tagger.config import find_model, model_version


def _compare(index: Connection, db: str, paths: Sequence[Path], planner: Planner) -> list[Scope]:
    scopes, roots = scopes_of(index, paths)
    planner.compare(index, scopes, roots, set(map(str, index_files(db))))
    return scopes


def _carry_out(
    index: Connection, run_id: int, plan: Plan, settings: RunSettings, report: Report
) -> str:
    """Give the state that the run ends in."""
    from libner.batch.run import OutOfTimeError, Run

    folder = find_model(settings.model)
    run = Run(index, run_id, settings, model_version(folder), report)
    try:
        run.carry_out(plan, folder)
    except OutOfTimeError:
        run.commit()
        return "out_of_time"
    except (KeyboardInterrupt, LibnerError):
        with suppress(Exception):  # the first fault is the one to report
            index.rollback()
            run.commit()
        raise
    return "done"


def annotate(paths: Sequence[Path], db: str, settings: RunSettings) -> Report:
    report = Report(settings.quiet)
    tops = resolve_paths(paths)  # a wrong path must not leave an empty index behind
    folder = find_model(settings.model)
    model = str(folder) if Path(settings.model).resolve() == folder else settings.model
    with open_for_run(db) as index, empty_plan() as plan:
        run_id = start_run(index, list(map(printable, tops)), model)
        try:
            planner = Planner(plan, settings, model_version(folder), report)
            scopes = _compare(index, db, paths, planner)
            add_collections(index, [scope.collection for scope in scopes if scope.is_new])
            state = "done" if plan.is_empty() else _carry_out(index, run_id, plan, settings, report)
        except BaseException as error:
            is_stop = isinstance(error, KeyboardInterrupt)
            cause = None if is_stop else str(getattr(error, "orig", error)).partition("\n")[0]
            with suppress(Exception):
                index.rollback()
                end_run(index, run_id, "stopped" if is_stop else "failed", report.as_json(), cause)
            raise
        with write_transaction(index):
            taggings.forget_unused(index)
            end_run(index, run_id, state, report.as_json(), None)
    return report


def planned_work(
    paths: Sequence[Path], db: str, settings: RunSettings, report: Report
) -> Iterator[dict[str, Any]]:
    """What `annotate` would do to each file, counted in `report` too. Nothing is written."""
    with ExitStack() as cleanup:
        try:
            index = cleanup.enter_context(open_index(db))
        except NoIndexError:
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory())
            index = cleanup.enter_context(open_for_run(f"{scratch}/empty.sqlite"))
        plan = cleanup.enter_context(empty_plan())
        planner = Planner(plan, settings, model_version(find_model(settings.model)), report)
        roots = {s.collection.id: s.collection.root for s in _compare(index, db, paths, planner)}
        for key, name, _, has_content in (file for batch in plan.to_remove() for file in batch):
            if has_content:
                report.counts["removed"] += 1
                yield {"action": "remove", "path": f"{roots[key]}/{name}"}
        for source in plan.to_read():
            if source.known and source.is_only_touched():
                report.passed_over(source.name, source.known.state)
            elif is_unsupported(source.path, source.root, settings.reading.limits):
                report.passed_over(source.name, "skipped")
            else:
                report.counts["updated" if source.known else "added"] += 1
                yield {"action": source.reason, "path": printable(source.path)}
