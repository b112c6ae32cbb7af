-- The period's captured payments by known people that pass the filters.
select first_ref, day, is_purchase, net_revenue, has_stale_rate
from (
    select
        true as is_sale, first_ref, day, is_purchase, net_revenue, has_stale_rate,
        source, kind, product, affiliate, placed_by() as evidence, places.*
    from silver.latest_histories
    -- Only filters need the join, and PostgreSQL drops an unused one that cannot repeat a row.
    left join (
        select distinct on (origin_key) * from silver.known_attributions where filters != '{}'
    ) as places on tracking_key = origin_key
) as placed
where day between cast(from_day as date) and cast(to_day as date) and passes_filters()
