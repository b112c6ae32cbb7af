-- What the customers of each cohort, channel or campaign have paid, by days since their first
-- purchase. `reached` is the longest of the ltv_N spans that they have lived through.
with covered as not materialized (
    select distinct channel, day
    from (
        select unnest(cast($channels as text[])) as channel, unnest(cast($days as date[])) as day
    ) as pairs
),

places as (
    select
        origin_key,
        case cast($by as text)
            when 'channel' then attributions.channel when 'campaign' then campaign_key
        end as row_key,
        -- An ad channel's customer needs that channel's spend, and any other needs any.
        paid.channel as paid_channel
    from silver.known_attributions as attributions
    left join (select distinct channel from covered) as paid on attributions.channel = paid.channel
),

by_age as (
    select
        row_key,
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
        covered.day is not null as has_known_cost,
        greatest(histories.day - first_day, 0) as age,
        min(first_day) as first_day,
        count(*) filter (where previous_day is null) as customers,
        coalesce(sum(net_revenue), 0) as net_revenue,
        bool_or(net_revenue is null) as lacks_rate,
        bool_or(has_stale_rate) as has_stale_rate
    from silver.customer_histories($first_day, $last_day, $filters) as histories
    left join places on first_tracking_key = origin_key
    left join covered on first_day = covered.day and coalesce(paid_channel, '') = covered.channel
    group by 5, 4, 3, 2, 1 -- in the order of the next grouping, PostgreSQL would sort every payment
)

select
    row_key,
    cohort,
    reached,
    has_known_cost,
    cast($lived_to as date) - min(first_day) as oldest,
    cast(sum(customers) as bigint) as customers,
    array_agg(age) as ages,
    array_agg(net_revenue) as revenues,
    bool_or(lacks_rate) as lacks_rate,
    min(age) filter (where lacks_rate) as lacks_rate_from,
    bool_or(has_stale_rate) as has_stale_rate
from by_age
group by 1, 2, 3, 4;
