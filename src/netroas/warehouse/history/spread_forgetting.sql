-- Marks the versions that belong with a forgotten one: those of the same payment or order, and of
-- the orders that inherit its customer. One that names an e-mail address is another customer's.
drop table if exists kin;
create temp table kin as
with versions as not materialized (
    select versions.*, coalesce(links.orders_from, source) as order_source
    from silver.sale_versions as versions
    left join control.order_links as links using (source)
),

own as (select * from versions where is_forgotten),

orders as (
    select order_source, order_ref as named_ref, order_id as named_id from own
    union
    select order_source, parent_ref, order_alias from own where order_alias is not null
)

select distinct record_id, ref
from (
    select * from versions where ref in (select ref from own)

    union all

    select versions.*
    from versions
    inner join orders using (order_source)
    where versions.order_ref = orders.named_ref and versions.order_id = orders.named_id

    union all

    select versions.*
    from versions
    inner join orders using (order_source)
    where
        versions.parent_ref = orders.named_ref
        and coalesce(versions.parent_order_id, versions.order_alias) = orders.named_id
        and (versions.parent_order_id is null or versions.customer is null)
) as related
where is_forgotten is null and coalesce(customer, '') not like '%@%';
analyze kin;

update silver.sale_versions set is_forgotten = true, customer = null
from kin
where
    sale_versions.ref = kin.ref
    and sale_versions.record_id = kin.record_id
    and coalesce(sale_versions.customer, '') not like '%@%';
