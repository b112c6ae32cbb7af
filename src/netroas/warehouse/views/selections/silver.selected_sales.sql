-- The payments of silver.selected without their costs, which take most of its time.
select ref, payment_id, tracking_key, status, campaign_key, account, orders, net_revenue
from (
    select
        true as is_sale, day, ref, payment_id, tracking_key, source, status, kind, product,
        affiliate, orders, net_revenue, placed_by() as evidence,
        channel, account, campaign_key, campaign_id, campaign, adset_key, adset_id, adset, ad_key,
        ad_id, ad
    from silver.converted_sales
    left join silver.known_attributions on tracking_key = origin_key
) as placed
where day between cast(from_day as date) and cast(to_day as date) and passes_filters()
