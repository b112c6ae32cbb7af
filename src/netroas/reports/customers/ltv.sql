-- What the customers of each cohort, channel or campaign have paid, by days since their first
-- purchase. `reached` is the longest of the ltv_N spans that they have lived through.
with covered as (
    select distinct channel, day
    from (
        select unnest(cast($channels as text[])) as channel, unnest(cast($days as date[])) as day
    ) as pairs
),

paid as (select distinct channel from covered),

-- Summed by the day first, so that the rest is worked out for days and not for payments.
daily as (
    select
        attributions.channel,
        case when cast($by as text) = 'campaign' then attributions.campaign_key end as campaign_key,
        first_day,
        greatest(day - first_day, 0) as age,
        count(*) filter (where previous_day is null) as customers,
        sum(net_revenue) as net_revenue,
        bool_or(net_revenue is null) as lacks_rate,
        bool_or(has_stale_rate) as has_stale_rate
    from silver.customer_histories($first_day, $last_day, $filters)
    left join silver.known_attributions as attributions
        on
            first_tracking_key = origin_key
            and (cast($by as text) != 'cohort' or cast($channels_differ as boolean))
    where first_day is not null
    group by 1, 2, 3, 4
)

select
    case when cast($by as text) = 'channel' then daily.channel else campaign_key end as row_key,
    case
        when cast($by as text) = 'cohort'
            then cast(date_trunc('month', cast(first_day as timestamp)) as date)
    end as cohort,
    case
        when cast($lived_to as date) - first_day >= 365 then 365
        when cast($lived_to as date) - first_day >= 180 then 180
        when cast($lived_to as date) - first_day >= 90 then 90
        when cast($lived_to as date) - first_day >= 30 then 30
        else 0
    end as reached,
    age,
    covered.day is not null as has_known_cost,
    min(first_day) as first_day,
    cast(sum(customers) as bigint) as customers,
    coalesce(sum(net_revenue), 0) as net_revenue,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate
from daily
left join paid on daily.channel = paid.channel
-- An ad channel's customer needs that channel's spend, and any other needs any.
left join covered on first_day = covered.day and coalesce(paid.channel, '') = covered.channel
group by 1, 2, 3, 4, 5;
