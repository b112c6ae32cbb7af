-- A refused file is no failure of its source, and a run that was asked to stop proves nothing.
with latest as (
    select max(id) as id from control.runs
    where
        (kind = 'sync' and state != 'stopped')
        or (kind = 'import' and state = 'ok')
        or kind = 'webhook'
    group by source, kind, state
)

select runs.* from control.runs as runs inner join latest using (id) order by id desc;
