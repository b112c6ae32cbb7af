-- The sales of silver.summed alone, which DuckDB plans in half the time.
select *
from (
    select
        true as is_sale, day, source, tracking_key, reason, status, kind, product, affiliate,
        placed_by() as evidence, orders, net_revenue, lacks_rate, has_stale_rate,
        channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset, ad_key,
        ad_id, ad
    from silver.summed_sales
) as placed
where day between cast(from_day as date) and cast(to_day as date) and passes_filters()
