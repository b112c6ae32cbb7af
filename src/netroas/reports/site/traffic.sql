-- A row per campaign, channel or day. Visits, spend and orders are stacked and then summed, never
-- joined, so that no side multiplies another.
with visits as (
    select
        traffic.*,
        attributions.channel,
        attributions.account,
        attributions.reason,
        attributions.campaign_id,
        attributions.campaign,
        -- GA4 has words of its own in brackets, such as (other), even where an id belongs.
        case
            when attributions.campaign_key not like '?(%)' then attributions.campaign_key
        end as campaign_key,
        lower(coalesce(traffic.utm_medium, '')) as medium
    from silver.traffic as traffic
    left join silver.known_attributions as attributions
        on traffic.tracking_key = attributions.origin_key
    where
        traffic.day between cast($first_day as date) and cast($last_day as date)
        and traffic.source = any(cast($properties as text[]))
        and control.allows($filters, 'source', attributions.account)
        and control.allows($filters, 'channel', attributions.channel)
        and control.allows_any(
            $filters, 'campaign', attributions.campaign_key, attributions.campaign_id,
            attributions.campaign
        )
),

stacked as (
    select
        day, channel, campaign_key, campaign_id, campaign, timezone,
        sessions,
        engaged_sessions,
        purchases as analytics_purchases,
        -- The channel alone proves nothing: google is also organic search, and meta a shared post.
        case
            when medium = any(cast($paid_mediums as text[])) or medium like 'paid%' then true
            when medium = any(cast($unpaid_mediums as text[])) then false
            when account is not null then true
            when channel = any(cast($ad_channels as text[]))
                then campaign_key is not null or reason in ('ambiguous_name', 'unfilled_macro')
        end as is_paid,
        0 as spend, 0 as clicks, 0 as orders,
        false as lacks_rate, false as has_stale_rate, false as has_spread
    from visits

    union all

    select
        day, channel, campaign_key, campaign_id, campaign, timezone,
        0 as sessions, 0 as engaged_sessions, 0 as analytics_purchases, false as is_paid,
        spend, clicks, orders,
        lacks_rate and not is_sale, has_stale_rate and not is_sale, spread_from is not null
    from silver.summed($first_day, $last_day, $filters)
    where orders > 0 or line_key is not null
),

-- Visits and clicks can be held against each other only on days for which both were read.
both_read as (
    select distinct read_day
    from (select unnest(cast($read_days as date[])) as read_day) as site
    inner join control.known_windows on read_day between first_day and last_day
    where provides = 'spend'
)

select
    case cast($by as text)
        when 'campaign' then campaign_key
        when 'channel' then channel
    end as row_key,
    case when cast($by as text) = 'day' then day end as day,
    min(campaign_id) filter (where campaign_key is not null) as id,
    min(campaign) filter (where campaign_key is not null) as name,
    min(channel) as channel,
    coalesce(sum(spend), 0) as spend,
    coalesce(sum(clicks), 0) as clicks,
    sum(sessions) as sessions,
    coalesce(sum(sessions) filter (where is_paid), 0) as paid_sessions,
    coalesce(sum(clicks) filter (where read_day is not null), 0) as read_clicks,
    coalesce(sum(sessions) filter (where is_paid and read_day is not null), 0) as read_sessions,
    coalesce(sum(engaged_sessions), 0) as engaged_sessions,
    coalesce(sum(orders), 0) as orders,
    coalesce(sum(analytics_purchases), 0) as analytics_purchases,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    bool_or(has_spread) as has_spread,
    array_agg(distinct timezone) as timezones
from stacked
left join both_read on day = read_day
group by 1, 2;
