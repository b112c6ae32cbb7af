"""Taking an import back, or bringing one back. Nothing is deleted: the fold skips its versions."""

import polars as pl

from netroas.warehouse.commit import ALL_DAYS, Commit
from netroas.warehouse.engines.base import sql_file
from netroas.warehouse.folds import goods, sales, spend

_SHIFTED = "record_id in (select id from shifted)"


def undo(commit: Commit, run_id: int) -> None:
    """Take a run back. The earlier reading of its file that it superseded stands again."""
    session = commit.session
    earlier = session.tuples("select id from control.runs where superseded_by = $run", run=run_id)
    session.run(sql_file(__file__, "undo"), run=run_id)
    for changed in (run_id, *(run for (run,) in earlier)):
        _settle(commit, changed)


def supersede(commit: Commit, run_id: int, *, by: int) -> None:
    update = "update control.runs set superseded_by = $successor where id = $run"
    commit.session.run(update, run=run_id, successor=by)
    _settle(commit, run_id)


def _settle(commit: Commit, run_id: int) -> None:
    session = commit.session
    commit.run(sql_file(__file__, "reassign_records"), run=run_id)
    touched = f"select distinct ref from silver.sale_versions where {_SHIFTED}"
    refs = sales.refs_of(session, touched)
    refs = pl.concat([refs, goods.sales_of(commit, _SHIFTED)]).unique(maintain_order=True)
    sales.refold(commit, refs)
    if first := session.value("select min(id) from shifted"):
        commit.touch_leads(first)
    # Without its window, a pending payment of any day may no longer have lapsed.
    commit.folded_days += ALL_DAYS
    commit.run(sql_file(__file__, "reassign_windows"), run=run_id)
    spend.refold(commit, run_id=run_id)
    spend.refold_rates(commit)
    goods.refold_unit_costs(commit)
