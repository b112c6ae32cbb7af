-- The period's spend by month, channel or campaign, as ltv.sql groups its customers.
select
    case cast($by as text)
        when 'channel' then channel when 'campaign' then campaign_key
    end as row_key,
    case
        when cast($by as text) = 'cohort'
            then cast(date_trunc('month', cast(day as timestamp)) as date)
    end as cohort,
    channel,
    array_agg(distinct day) as days,
    coalesce(sum(spend), 0) as spend,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    bool_or(spread_from is not null) as has_spread,
    array_agg(distinct timezone) as timezones
from silver.selected($first_day, $last_day, $filters)
where not is_sale and leads is null
group by 1, 2, 3;
