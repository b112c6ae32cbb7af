-- For BI tools: a row per day, account and ad. Columns are only ever added, at the end.
select
    day, channel, account, campaign_id, campaign, adset_id, adset, ad_id, ad,
    bool_or(lacks_rate) as lacks_rate,
    coalesce(sum(spend), 0) as spend,
    cast(coalesce(sum(orders), 0) as bigint) as orders,
    coalesce(sum(gross_revenue), 0) as gross_revenue,
    coalesce(sum(refunds), 0) as refunds,
    coalesce(sum(chargebacks), 0) as chargebacks,
    coalesce(sum(net_revenue), 0) as net_revenue,
    coalesce(sum(renewal_revenue), 0) as renewal_revenue,
    coalesce(sum(pending), 0) as pending,
    coalesce(sum(disputed), 0) as disputed,
    coalesce(sum(fees), 0) as fees,
    coalesce(sum(taxes), 0) as taxes,
    coalesce(sum(product_cost), 0) as product_cost,
    coalesce(sum(ad_tax), 0) as ad_tax,
    case when not bool_or(lacks_rate) then coalesce(sum(profit), 0) end as profit,
    cast(coalesce(sum(impressions), 0) as bigint) as impressions,
    cast(coalesce(sum(clicks), 0) as bigint) as clicks,
    sum(platform_revenue) as platform_revenue,
    cast(coalesce(sum(checkouts), 0) as bigint) as checkouts,
    cast(coalesce(sum(leads), 0) as bigint) as leads,
    cast(coalesce(sum(units), 0) as bigint) as units,
    coalesce(sum(shipping_cost), 0) as shipping_cost
from silver.summed_figures
where status is distinct from 'failed' or checkouts > 0
group by day, channel, account, campaign_id, campaign, adset_id, adset, ad_id, ad
