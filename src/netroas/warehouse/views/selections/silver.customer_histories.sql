-- All that was paid up to the period's end by those whose first purchase ever is selected.
select
    first_ref, first_tracking_key, first_day, previous_day, day, is_purchase, net_revenue,
    has_stale_rate
from (
    select
        true as is_sale, first_ref, first_tracking_key, first_day, previous_day, day, is_purchase,
        net_revenue, has_stale_rate, source, kind, product, affiliate, placed_by() as evidence,
        places.*
    from (
        select
            first_ref, first_tracking_key, first_day, previous_day, day, is_purchase, net_revenue,
            has_stale_rate, first_source as source, first_kind as kind, first_product as product,
            first_affiliate as affiliate, first_evidence as evidence
        from silver.latest_histories
    ) as histories
    left join (
        select distinct on (origin_key) * from silver.known_attributions where filters != '{}'
    ) as places on first_tracking_key = origin_key
) as placed
where
    first_day between cast(from_day as date) and cast(to_day as date)
    and day <= cast(to_day as date) and passes_filters()
