"""`undo`: takes one import back."""

from netroas.support.errors import UsageError
from netroas.warehouse import runs
from netroas.warehouse.commit import committing
from netroas.warehouse.database import Warehouse
from netroas.warehouse.history import withdrawal
from netroas.warehouse.runs import Run, as_run


def undo_import(warehouse: Warehouse, run_id: int) -> Run:
    with warehouse.writing() as session:
        run = runs.find(session, run_id)
        if run is None or run["kind"] in ("sync", "webhook"):
            raise UsageError(
                "Run {run} is not an import. `netroas status --runs 20` lists them.", run=run_id
            )
        if run["file_digest"] is None:
            raise UsageError("Run {run} loaded nothing, so there is nothing to undo.", run=run_id)
        if not run["is_undone"]:
            with committing(session, warehouse.config, "undo", run_id) as commit:
                withdrawal.undo(commit, run_id)
    return as_run(run)
