-- The other source that has most of the orders which a file gave items for, and its own lacks.
with listed as (
    select distinct order_ref from silver.item_versions where record_id >= $first_record
),

holders as (
    select distinct order_ref, coalesce(links.orders_from, source) as source
    from silver.live_sale_versions
    inner join listed using (order_ref)
    left join control.order_links as links using (source)
)

select source, count(*) as orders
from holders
where order_ref not in (select own.order_ref from holders as own where own.source = $order_source)
group by source
order by orders desc, source asc
limit 1;
