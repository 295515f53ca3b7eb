"""The main job: compare a collection with its index, and bring the index up to date."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from math import inf
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from libner.batch.changes.plan import Plan, empty_plan
from libner.batch.changes.planner import Planner
from libner.batch.changes.scan import places_of, printable, resolve_paths
from libner.batch.changes.scopes import (
    Scope,
    follow_restricted_folders,
    scopes_of,
)
from libner.batch.collections import held_notices
from libner.batch.hints import check_takes_hints, hints_at_hand, note_hints
from libner.batch.reading.process import is_unsupported
from libner.batch.report import Report
from libner.batch.routing import Router
from libner.batch.settings import RunSettings
from libner.errors import LibnerError, NoIndexError
from libner.index import recognised, taggings
from libner.index.database import index_files, open_for_run, open_index, write_transaction
from libner.index.hints import WITH_HINTS
from libner.index.holdings import (
    add_collections,
    change_files,
    end_run,
    note_sheets,
    sheet_paths,
    start_run,
)
from libner.index.identifying import follow_new_linkers, identify
from libner.index.restrictions import restrict
from libner.tagger.availability import AvailableModels

_OVERRUN = 1.1


def _compare(
    index: Connection, db: str, paths: Sequence[Path], planner: Planner, settings: RunSettings
) -> list[Scope]:
    scopes, roots = scopes_of(index, paths)
    ours = {*map(str, index_files(db)), *sheet_paths(index), *places_of(settings.reading.table)}
    planner.compare(index, scopes, roots, ours)
    return scopes


def _checked(
    paths: Sequence[Path], db: str, settings: RunSettings, report: Report
) -> tuple[list[Path], AvailableModels]:
    """The paths and the models. A mistake makes no new index, but an old one logs it."""
    try:
        _ = settings.reading.overrides
        tops = resolve_paths(paths)
        models = AvailableModels(settings.model, settings.backend, report.note)
        if settings.authority_hints:
            check_takes_hints(models)
        return tops, models
    except LibnerError as error:
        with suppress(LibnerError), open_for_run(db, create=False) as index:
            run_id = start_run(index, [printable(p.absolute()) for p in paths], settings.model)
            end_run(index, run_id, "failed", Report().as_json(), str(error))
        raise


def _prepare_collections(
    index: Connection, scopes: list[Scope], plan: Plan, settings: RunSettings, report: Report
) -> None:
    """Restrictions are in place before any text is written."""
    with write_transaction(index):
        add_collections(index, [scope.collection for scope in scopes if scope.is_new])
        for scope in scopes if settings.restricted else ():
            restrict(index, scope.collection, scope.tops)
        follow_restricted_folders(index, plan, report)
        note_sheets(index, map(printable, places_of(settings.reading.table)))
        for ids in plan.examined(is_stale=False):
            change_files(index, ids, item="")
        for ids in plan.examined(is_stale=True):  # or a run cut short would leave items half done
            change_files(index, ids, stamp=None)


def _identify_in_time(index: Connection, settings: RunSettings, report: Report) -> None:
    """It may overrun a little, or it would never have its turn while there is a backlog."""
    limit = (settings.max_seconds or inf) * _OVERRUN
    identify(index, is_late=lambda: report.seconds > limit)


def annotate(paths: Sequence[Path], db: str, settings: RunSettings) -> Report:
    report = Report(settings.quiet)
    tops, models = _checked(paths, db, settings, report)
    folder, router = models.named.folder, Router(models, settings)
    model = str(folder) if Path(settings.model).resolve() == folder else settings.model
    model += WITH_HINTS * settings.authority_hints
    with open_for_run(db) as index, empty_plan() as plan:
        run_id, state = start_run(index, list(map(printable, tops)), model), "done"
        try:
            if settings.authority_hints:
                note_hints(index, models, report)
            planner = Planner(plan, settings, router, report)
            scopes = _compare(index, db, paths, planner, settings)
            _prepare_collections(index, scopes, plan, settings, report)
            router.keep_settings(index)
            follow_new_linkers(index)
            planner.ocr.mark_due_files(index)
            planner.ocr.report_lacks(report)
            if not plan.is_empty():
                from libner.batch.run import carry_out

                for scope in scopes:
                    planner.report_emptied_folders(index, scope)
                with hints_at_hand(index, models):
                    state = carry_out(plan, planner.ocr, index, run_id, router, settings, report)
            _identify_in_time(index, settings, report)
        except BaseException as error:
            is_stop = isinstance(error, KeyboardInterrupt)
            cause = None if is_stop else str(getattr(error, "orig", error)).partition("\n")[0]
            with suppress(Exception):
                index.rollback()
                end_run(index, run_id, "stopped" if is_stop else "failed", report.as_json(), cause)
            raise
        with write_transaction(index):
            taggings.forget_unused(index)
            if not plan.is_empty():
                recognised.release_unused(index)
            recognised.forget_unused(index)
            end_run(index, run_id, state, report.as_json(), None)
        urgent = [] if plan.is_empty() else held_notices(index, run_id)
        for notice in held_notices(index):
            (report.warn if notice in urgent else report.note)(notice)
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
        models = AvailableModels(settings.model)
        if settings.authority_hints:
            note_hints(index, models, report)
        router = Router(models, settings, is_dry=True)
        planner = Planner(plan, settings, router, report)
        roots = {
            s.collection.id: s.collection.root
            for s in _compare(index, db, paths, planner, settings)
        }
        for key, name, _, has_content in (file for batch in plan.to_remove() for file in batch):
            if has_content:
                report.counts["removed"] += 1
                yield {"action": "remove", "path": f"{roots[key]}/{name}"}
        for source in plan.to_read():
            if source.known and source.is_only_touched():
                report.counts.pass_over(source.name, source.known.state)
            elif source.bundle and source.bundle.members and source.path in source.bundle.sidecars:
                report.counts.pass_over(source.name, "sidecar")
            elif is_unsupported(source.path, source.root, settings.reading.limits):
                report.counts.pass_over(source.name, "skipped")
            else:
                report.counts["updated" if source.known else "added"] += 1
                yield {"action": source.reason, "path": printable(source.path)}
