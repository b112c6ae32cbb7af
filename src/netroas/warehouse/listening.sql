-- The hours in which a source's webhooks brought sales, in the four weeks up to the last of them.
with heard as not materialized (
    select started_at from control.runs
    where source = $source and kind = 'webhook' and rows_read > 0
)

select min(started_at) as first_at, max(started_at) as last_at
from heard
where started_at > (select max(each_run.started_at) from heard as each_run) - interval '28 days'
group by date_trunc('hour', started_at)
order by 1;
