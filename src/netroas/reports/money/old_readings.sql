-- What was read of each source that an earlier netroas misread, by the runs at fault and by others.
select distinct
    runs.source, runs.kind, runs.file_name, windows.first_day, windows.last_day,
    coalesce(runs.is_outdated, false) as is_outdated
from control.runs as runs
left join control.known_windows as windows on runs.id = windows.run_id
where
    runs.source in (select own.source from control.runs as own where own.is_outdated)
    and runs.id in (select id from control.standing_runs)
    and (windows.provides in ('sales', 'spend') or (runs.is_outdated and runs.kind != 'sync'))
order by runs.source, runs.file_name;
