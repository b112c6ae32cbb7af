"""Taking an import back, or bringing one back. Nothing is deleted: the fold skips its versions."""

from netroas.warehouse import sales, spend
from netroas.warehouse.commit import ALL_DAYS, STILL, Commit


def undo(commit: Commit, run_id: int) -> None:
    """Take a run back. The earlier reading of its file that it superseded stands again."""
    session = commit.session
    successor = session.value("select superseded_by from control.runs where id = :run", run=run_id)
    earlier = session.tuples("select id from control.runs where superseded_by = :run", run=run_id)
    session.run(
        """
        update control.runs set is_undone = true where id = :run;
        update control.runs set superseded_by = cast(:successor as integer)
        where superseded_by = :run
        """,
        run=run_id,
        successor=successor,
    )
    for changed in (run_id, *(run for (run,) in earlier)):
        _settle(commit, changed)


def supersede(commit: Commit, run_id: int, *, by: int) -> int:
    """Gives how many records were taken back."""
    update = "update control.runs set superseded_by = :successor where id = :run"
    commit.session.run(update, run=run_id, successor=by)
    return _settle(commit, run_id)


def _settle(commit: Commit, run_id: int) -> int:
    session = commit.session
    commit.run("rehome", run=run_id)
    touched = (
        "select distinct ref from silver.sale_versions where record_id in (select id from sighted)"
    )
    refs = sales.refs_of(session, touched)
    sales.refold(commit, refs)
    # Without its window, a pending payment of any day may no longer have lapsed.
    commit.folded_days += ALL_DAYS
    session.run(
        f"""
        update control.windows set known_until = :commit
        where run_id = :run and known_until = {STILL};
        insert into control.windows
            (source, run_id, provides, first_day, last_day, timezone, read_at, known_from)
        select distinct source, run_id, provides, first_day, last_day, timezone, read_at, :commit
        from control.windows
        where run_id = :run and run_id in (select id from control.standing_runs)
        """,
        run=run_id,
        commit=commit.id,
    )
    return (
        len(refs) + spend.refold(commit, "run_id = :run", run=run_id) + spend.refold_rates(commit)
    )
