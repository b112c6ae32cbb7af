-- A row per good of each order in `scope`, from the order's last listing.
drop table if exists listed;
create temp table listed as
with versions as not materialized (
    select
        versions.*,
        coalesce(links.orders_from, source) as order_source,
        coalesce(listed_in, -run_id) as listing
    from silver.item_versions as versions
    left join control.order_links as links using (source)
    where
        replaced_in is null and run_id not in (select id from control.withdrawn_runs)
        and order_ref in (select order_ref from scope)
),

listings as (
    select
        order_ref, order_source, listing, max(run_id) as run_id, max(record_id) as record_id,
        max(dated_at) < max(max(dated_at)) over (partition by order_ref, order_source) as is_late
    from versions
    group by order_ref, order_source, listing
),

-- A late event came last, but tells of an earlier state.
latest as (
    select distinct on (order_ref, order_source) order_ref, order_source, listing
    from listings
    where is_late is not true
    order by order_ref asc, order_source asc, run_id desc, record_id desc
),

lines as (
    select
        order_ref, order_source, good_key, cast(sum(quantity) as bigint) as quantity,
        case when count(amount) = count(*) then sum(amount) end as amount
    from versions
    inner join latest using (order_ref, order_source, listing)
    where quantity > 0
    group by order_ref, order_source, good_key
)

select
    lines.*,
    goods.sku,
    goods.product,
    case
        when bool_and(amount is not null) over whole and bool_or(amount > 0) over whole then amount
        else quantity
    end as weight
from lines
inner join silver.named_goods as goods using (good_key)
-- A bump that was paid for by itself is a part of its order already.
where
    not exists (
        select 1 from items as parts
        where
            strpos(parts.order_key, chr(31)) > 0 and parts.product = goods.product
            and parts.order_ref = lines.order_ref and parts.order_source = lines.order_source
    )
window whole as (partition by order_ref, order_source);
analyze listed;

-- Only the shares are floats for a moment. The last one is exactly 1, so no money is lost.
drop table if exists folded_items;
create temp table folded_items as
select
    order_ref, order_source, good_key, quantity,
    cast(cast(total - larger - weight as double precision) / total as numeric(11, 10))
        as share_from,
    cast(cast(total - larger as double precision) / total as numeric(11, 10)) as share_to,
    array_position(skus, sku) is not distinct from place as leads_sku,
    array_position(products, product) = place as leads_product
from (
    select
        *,
        row_number() over by_size as place,
        sum(weight) over by_size - weight as larger,
        sum(weight) over whole as total,
        array_agg(sku) over by_size as skus,
        array_agg(product) over by_size as products
    from listed
    window
        whole as (partition by order_ref, order_source),
        by_size as (whole order by weight desc, product asc, sku asc nulls last)
) as ranked;
analyze folded_items;

insert into baskets
select order_ref, order_source, sum(quantity), max(case when share_to = 1 then product end)
from folded_items
inner join silver.named_goods using (good_key)
group by order_ref, order_source;
