-- The large views exclude these, rather than join the others: a filter misleads no planner.
select id
from control.runs
where is_undone or superseded_by is not null
