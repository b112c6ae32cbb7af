-- A row per good of each order in `scope`, from the order's last listing.

-- 1. The listings that no longer hold. Most orders have only one.
drop table if exists relisted;
create temp table relisted as
with several as (
    select order_ref from silver.live_item_versions
    where order_ref in (select order_ref from scope)
    group by order_ref
    having min(listing) != max(listing)
),

-- A late event came last, but tells of an earlier state.
listings as (
    select
        order_ref, order_source, listing, max(run_id) as run_id, max(record_id) as record_id,
        max(dated_at) < max(max(dated_at)) over (partition by order_ref, order_source) as is_late
    from silver.live_item_versions
    inner join several using (order_ref)
    group by order_ref, order_source, listing
)

select order_ref, order_source, listing from listings
except
(
    select distinct on (order_ref, order_source) order_ref, order_source, listing
    from listings
    where is_late is not true
    order by order_ref asc, order_source asc, run_id desc, record_id desc
);
analyze relisted;

-- 2. The others' lines, each with its share of the order.
drop table if exists folded_items;
create temp table folded_items as
with lines as (
    select
        order_ref, order_source, good_key, cast(sum(quantity) as bigint) as quantity,
        case when count(amount) = count(*) then sum(amount) end as amount
    from silver.live_item_versions as versions
    where
        quantity > 0 and order_ref in (select order_ref from scope)
        and not exists (
            select 1 from relisted
            where
                relisted.order_ref = versions.order_ref and relisted.listing = versions.listing
                and relisted.order_source = versions.order_source
        )
    group by order_ref, order_source, good_key
),

weighed as (
    select
        order_ref, order_source, good_key, quantity, sku, product,
        case
            when bool_and(amount is not null) over whole and bool_or(amount > 0) over whole
                then amount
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
    window whole as (partition by order_ref, order_source)
),

ranked as (
    select
        *,
        sum(weight) over smallest_first as reached,
        cast(sum(weight) over whole as double precision) as total,
        row_number() over (
            partition by order_ref, order_source, sku order by weight desc, product asc
        ) as place_in_sku,
        row_number() over (
            partition by order_ref, order_source, product order by weight desc, sku asc
        ) as place_in_product
    from weighed
    window
        whole as (partition by order_ref, order_source),
        smallest_first as (whole order by weight asc, product desc, sku desc nulls first)
)

-- Only the shares are floats for a moment. The last one is exactly 1, so no money is lost.
select
    order_ref, order_source, good_key, quantity,
    cast(cast(reached - weight as double precision) / total as numeric(11, 10)) as share_from,
    cast(cast(reached as double precision) / total as numeric(11, 10)) as share_to,
    place_in_sku = 1 as leads_sku,
    place_in_product = 1 as leads_product
from ranked;
analyze folded_items;

insert into baskets
select order_ref, order_source, sum(quantity), max(case when share_to = 1 then product end)
from folded_items
inner join silver.named_goods using (good_key)
group by order_ref, order_source;
