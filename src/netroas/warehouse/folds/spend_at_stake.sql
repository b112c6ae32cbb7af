-- Stored spend on the days of a run's file that the file does not simply restate: lines that it
-- lacks, and daily rows under a row that it spreads. A row per currency.
with listed as (
    select source, day, line_key, bool_or(spread_from is not null) as is_spread
    from silver.spend_versions
    where run_id = $run
    group by source, day, line_key
),

-- What earlier states of the same sheet wrote is the new state's to replace.
own as (
    select distinct versions.day, versions.line_key
    from silver.spend_versions as versions
    inner join control.runs as runs on versions.run_id = runs.id
    where runs.source = $source and runs.file_name = $rewritten
)

select
    stored.currency,
    sum(stored.spend) as spend,
    min(stored.day) as first_day,
    max(stored.day) as last_day,
    min(coalesce(places.campaign, places.campaign_id, places.adset, places.ad)) as example
from silver.known_spend as stored
inner join silver.places as places using (place_key)
left join listed
    on
        stored.source = listed.source
        and stored.day = listed.day
        and stored.line_key = listed.line_key
left join own on stored.day = own.day and stored.line_key = own.line_key
where
    stored.source = $source
    and stored.day in (select days.day from listed as days)
    and stored.spend != 0
    and own.day is null
    and (listed.day is null or (listed.is_spread and stored.spread_from is null))
group by stored.currency
order by stored.currency;
