-- The timelines, with their orders' other attempts: only the latest is awaited, and any may pay.
select *, paid as order_paid, cast(null as bigint) as replaced
from timelines
where not is_retried

union all

select
    *,
    min(paid) over (partition by order_source, order_id) as order_paid,
    lead(started)
        over (partition by order_source, order_id order by started, payment_id) as replaced
from timelines
where is_retried
