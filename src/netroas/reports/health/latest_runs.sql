-- A refused file is no failure of its source, and a run that was asked to stop proves nothing.
select * from control.runs
where id in (
    select max(id) from control.runs
    where (kind = 'sync' and state != 'stopped') or (kind = 'import' and state = 'ok')
    group by source, kind, state
)
order by id desc;
