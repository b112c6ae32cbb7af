-- The large views exclude these, rather than join the others: a filter misleads no planner.
select id from control.runs
except
select id from control.standing_runs
