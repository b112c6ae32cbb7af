-- A row per campaign, or whatever `by` names, with its exact sums.
select
    case cast($by as text)
        when 'campaign' then campaign_key when 'adset' then adset_key when 'ad' then ad_key
        when 'channel' then channel when 'daily_channel' then channel when 'account' then account
        when 'product' then product when 'sku' then sku when 'method' then method
        when 'evidence' then evidence when 'creative' then ad
        when 'hour'
            then cast(cast(extract(hour from timed_at at time zone $zone) as integer) as text)
        when 'weekday' then cast(cast(extract(isodow from day) as integer) as text)
    end as row_key,
    case when cast($by as text) in ('day', 'week', 'month', 'daily_channel') then day end as day,
    min(case cast($by as text)
        when 'campaign' then campaign_id when 'adset' then adset_id when 'ad' then ad_id
    end) as id,
    min(case cast($by as text)
        when 'campaign' then campaign when 'adset' then adset when 'ad' then ad
    end) as name,
    min(case when cast($by as text) in ('adset', 'ad') then campaign end) as campaign,
    min(case when cast($by as text) = 'ad' then adset end) as adset,
    case when min(channel) = max(channel) then min(channel) end as channel,
    sum(spend) as spend,
    sum(orders) as orders,
    sum(gross_revenue) as gross_revenue,
    sum(refunds) as refunds,
    sum(chargebacks) as chargebacks,
    sum(net_revenue) as net_revenue,
    sum(renewal_revenue) as renewal_revenue,
    sum(pending) as pending,
    sum(disputed) as disputed,
    sum(fees) as fees,
    sum(taxes) as taxes,
    sum(product_cost) as product_cost,
    sum(ad_tax) as ad_tax,
    sum(profit) as profit,
    sum(impressions) as impressions,
    sum(clicks) as clicks,
    sum(platform_revenue) as platform_revenue,
    sum(checkouts) as checkouts,
    sum(approvals) as approvals,
    sum(leads) as leads,
    sum(units) as units,
    sum(shipping_cost) as shipping_cost,
    count(uncosted) > 0 as lacks_cost,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    count(spread_from) > 0 as has_spread,
    array[min(nullif(timezone, $zone)), max(nullif(timezone, $zone))] as timezones
from silver.summed($first_day, $last_day, $filters)
where status is distinct from 'failed' or checkouts > 0
group by 1, 2;
