-- A row per line of spend on the days in `touched_days`: what the latest run to list it said, since
-- the day was last cleared.
drop table if exists folded_spend;
create temp table folded_spend as
with versions as (
    select
        versions.*,
        runs.overlap,
        max(versions.record_id) filter (where versions.line_key is null)
            over (partition by versions.source, versions.day) as cleared_at
    from silver.live_spend_versions as versions
    inner join touched_days using (source, day)
    inner join control.runs as runs on versions.run_id = runs.id
),

uncleared as (
    select
        *,
        min(record_id) filter (where spread_from is null and spend != 0)
            over (partition by source, day, line_key) as first_daily
    from versions
    where line_key is not null and record_id >= coalesce(cleared_at, 0)
),

ranked as (
    select
        *,
        first_value(run_id) over (
            partition by source, day, line_key order by record_id desc
        ) as latest_run
    from uncleared
    -- With --keep, a spread row gives way to the daily one that was there.
    where (overlap = 'keep' and spread_from is not null and first_daily < record_id) is not true
)

-- A breakdown by age or placement lists a line many times.
select
    source,
    day,
    line_key,
    max(place_key) as place_key,
    currency,
    max(timezone) as timezone,
    cast(sum(spend) as numeric(20, 8)) as spend,
    cast(sum(impressions) as bigint) as impressions,
    cast(sum(clicks) as bigint) as clicks,
    cast(sum(platform_purchases) as numeric(20, 8)) as platform_purchases,
    cast(sum(platform_revenue) as numeric(20, 8)) as platform_revenue,
    min(spread_from) as spread_from,
    max(spread_to) as spread_to
from ranked
where run_id = latest_run
group by source, day, line_key, currency;
analyze folded_spend;
