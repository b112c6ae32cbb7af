-- Webhooks cannot tell what they missed, so their days are never complete.
select source, provides, timezone, first_day, last_day, max(read_at) as read_at
from control.known_windows as windows
where
    not exists (
        select 1 from control.runs as runs where runs.id = windows.run_id and runs.kind = 'webhook'
    )
group by source, provides, timezone, first_day, last_day;
