-- What the customers of each cohort, channel or campaign have paid, by days since their first
-- purchase. `reached` is the longest of the ltv_N spans that they have lived through.
with covered as (
    select distinct channel, day
    from (
        select unnest(cast($channels as text[])) as channel, unnest(cast($days as date[])) as day
    ) as pairs
),

paid as (select distinct channel from covered),

aged as (
    select
        case cast($by as text)
            when 'channel' then attributions.channel
            when 'campaign' then attributions.campaign_key
        end as row_key,
        case
            when cast($by as text) = 'cohort'
                then cast(date_trunc('month', cast(histories.first_day as timestamp)) as date)
        end as cohort,
        case
            when cast($lived_to as date) - histories.first_day >= 365 then 365
            when cast($lived_to as date) - histories.first_day >= 180 then 180
            when cast($lived_to as date) - histories.first_day >= 90 then 90
            when cast($lived_to as date) - histories.first_day >= 30 then 30
            else 0
        end as reached,
        greatest(histories.day - histories.first_day, 0) as age,
        covered.day is not null as has_known_cost,
        histories.first_day,
        histories.previous_day,
        histories.net_revenue,
        histories.has_stale_rate
    from silver.customer_histories($first_day, $last_day, $filters) as histories
    left join silver.known_attributions as attributions
        on histories.first_tracking_key = attributions.origin_key
    left join paid on attributions.channel = paid.channel
    -- An ad channel's customer needs that channel's spend, and any other needs any.
    left join covered
        on histories.first_day = covered.day and coalesce(paid.channel, '') = covered.channel
    where histories.first_day is not null
)

select
    row_key,
    cohort,
    reached,
    age,
    has_known_cost,
    min(first_day) as first_day,
    count(*) filter (where previous_day is null) as customers,
    coalesce(sum(net_revenue), 0) as net_revenue,
    bool_or(net_revenue is null) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate
from aged
group by row_key, cohort, reached, age, has_known_cost;
