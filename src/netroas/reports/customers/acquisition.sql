-- The period's spend by month, channel or campaign, as ltv.sql groups its customers.
-- By the day first, since PostgreSQL sorts all the rows that a list of distinct values is made of.
with daily as (
    select
        case cast($by as text)
            when 'channel' then channel when 'campaign' then campaign_key
        end as row_key,
        channel,
        day,
        timezone,
        sum(spend) as spend,
        bool_or(lacks_rate) as lacks_rate,
        bool_or(has_stale_rate) as has_stale_rate,
        count(spread_from) > 0 as has_spread
    from silver.selected($first_day, $last_day, $filters)
    where not is_sale and leads is null
    group by 1, 2, 3, 4
)

select
    row_key,
    case
        when cast($by as text) = 'cohort'
            then cast(date_trunc('month', cast(day as timestamp)) as date)
    end as cohort,
    channel,
    array_agg(distinct day) as days,
    coalesce(sum(spend), 0) as spend,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    bool_or(has_spread) as has_spread,
    array_agg(distinct timezone) as timezones
from daily
group by 1, 2, 3;
