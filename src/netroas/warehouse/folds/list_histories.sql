-- The rows of silver.latest_histories for the people who are `within`.
select
    ref,
    first_value(ref) over history as first_ref,
    tracking_key,
    first_value(tracking_key) over history as first_tracking_key,
    day,
    first_value(case when is_purchase then day end) over history as first_day,
    lag(day) over history as previous_day,
    is_purchase,
    is_stale as has_stale_rate,
    case when original_net_revenue = 0 then 0 else net_revenue end as net_revenue,
    source, kind, product, affiliate, evidence,
    first_value(source) over history as first_source,
    first_value(kind) over history as first_kind,
    first_value(product) over history as first_product,
    first_value(affiliate) over history as first_affiliate,
    first_value(evidence) over history as first_evidence
from silver.converted_sales
where
    customer is not null and known_until = 2147483647 and {within}
    and (is_purchase or (status not in ('pending', 'failed') and original_net_revenue != 0))
window history as (
    partition by control.scatter(customer), customer, customer_source
    order by is_purchase desc, sold_at asc, order_id asc, tracking_key asc nulls last, ref asc
    rows unbounded preceding
)
