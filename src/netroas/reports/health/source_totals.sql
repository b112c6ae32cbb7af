-- A row per day for which a platform gave its account's total, beside the spend that is stored.
with totals as (
    select distinct on (source, day) source, day, spend
    from silver.live_spend_versions
    where line_key is null and spend is not null
    order by source asc, day asc, record_id desc
),

stored as (
    select source, day, sum(spend) as spend, count(*) as line_count
    from silver.known_spend
    group by source, day
)

select
    source,
    day,
    totals.spend as total,
    coalesce(stored.spend, 0) as stored,
    -- The platform rounds each ad by itself.
    abs(totals.spend - coalesce(stored.spend, 0))
    > 0.01 * greatest(coalesce(stored.line_count, 0), 5) as differs
from totals
left join stored using (source, day)
order by day desc, source asc;
