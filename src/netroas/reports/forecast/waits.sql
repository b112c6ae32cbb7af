-- The shop's history as it could be told at `now`: how many payments spent how long in each stage,
-- and how that ended. A wait that is still open says "at least this long".
with seen as not materialized (
    select
        *,
        least(known, $now) as until,
        (cast($periods as integer[]))[
            cast(least(floor(($now - started) / cast(604800 as double precision)), 52) as integer)
            + 1
        ] as period,
        least(refunded, charged_back) as returned
    from timelines
    where started <= $now
),

waits as (
    select
        campaign, period, band, method, weekday,
        'pending' as stage,
        case
            when coalesce(paid, order_paid) between started and least(failed, until) then 'paid'
            when least(failed, coalesce(paid, order_paid)) <= until then 'failed'
            else 'open'
        end as ending,
        paid_by is null as is_timed,
        least(coalesce(paid_by, paid, order_paid), failed, until) - started as age
    from seen

    union all

    select
        campaign, period, band, method,
        0 as weekday,
        'paid' as stage,
        case
            when returned is null or returned > until then 'open'
            when returned = refunded then 'refunded'
            else 'charged_back'
        end as ending,
        is_timed or returned is null or returned > until as is_timed,
        least(returned, until) - paid as age
    from seen
    where paid <= until

    union all

    select
        campaign, period, band, method,
        0 as weekday,
        'disputed' as stage,
        case
            when coalesce(charged_back, case when last_refunded > disputed then last_refunded end)
                <= until then 'lost'
            when undisputed <= until then 'won'
            else 'open'
        end as ending,
        true as is_timed,
        least(charged_back, undisputed, until) - disputed as age
    from seen
    where disputed <= until
),

-- The steps of age are those of `position` in models/hazards.py.
stepped as (
    select
        *,
        sqrt(cast(least(age, $horizon) as double precision) / $first_step) as root
    from waits
    where age > 0
)

select
    stage, ending, is_timed, campaign, period, band, method, weekday,
    cast(ceil(least(root, $fine_steps + (root - $fine_steps) / $coarseness)) as integer) as step,
    count(*) as count
from stepped
group by 1, 2, 3, 4, 5, 6, 7, 8, 9
order by 1, 2, 3, 4, 5, 6, 7, 8, 9;
