-- The payments of every order that has this id, or this other name. Superseded ones too.
with named as (
    select distinct source, payment_id, order_id
    from silver.sale_versions
    where order_id = $id or order_alias = $id
)

select source, payment_id from named where payment_id is not null
union
select sales.source, sales.payment_id
from silver.known_sales as sales
inner join named on sales.order_source = named.source and sales.order_id = named.order_id
order by source, payment_id;
