-- The names that sales have had in `field`, which is sku or product.
select name
from (
    select case when cast($field as text) = 'sku' then sku else product end as name
    from silver.named_goods
    union
    select product from silver.known_sales
    where cast($field as text) = 'product' and order_ref is null
) as named
where name is not null
order by name;
