-- A row per payment and item of its order, with what the item costs. The catch-all cost per order
-- is no item's, so priced_sales adds it.
select
    priced.*,
    unit_cost is not null or per_order is not null as has_own_cost,
    cast(case
        when priced.currency = control.currency() then unit_cost * quantity
        when rate is not null then cast(unit_cost * quantity as numeric(18, 6)) * rate
        when unit_cost is null and per_order is null then coalesce(other_unit * quantity, 0)
        else 0
    end + case when is_due then per_order else 0 end as numeric(18, 6)) as cost,
    coalesce(priced.currency != control.currency() and rate is null, false) as lacks_rate,
    coalesce(is_stale, false) as has_stale_rate
from (
    select
        sales.ref, sales.source, sales.payment_id, sales.day, sales.known_from, sales.known_until,
        sales.leads_order,
        goods.sku, goods.product, items.quantity, items.share_from, items.share_to,
        coalesce(sku_unit.unit_cost, product_unit.unit_cost) as unit_cost,
        coalesce(sku_unit.currency, product_unit.currency) as currency,
        cast(other_unit.value as numeric(18, 6)) as other_unit,
        coalesce(sku_order.value, product_order.value) as per_order,
        case
            when sku_order.value is not null then items.leads_sku
            else product_order.value is not null and items.leads_product
        end as is_due,
        shipped.shipping
    from silver.known_sales as sales
    inner join silver.items as items using (order_ref, order_source)
    inner join silver.named_goods as goods using (good_key)
    left join silver.unit_prices as sku_unit
        on
            sku_unit.is_sku and goods.sku = sku_unit.target
            and sales.day >= sku_unit.since and sales.day < sku_unit.until
    left join silver.unit_prices as product_unit
        on
            not product_unit.is_sku and goods.product = product_unit.target
            and sales.day >= product_unit.since and sales.day < product_unit.until
    left join silver.costs as other_unit
        on
            other_unit.kind = 'product_unit' and other_unit.target is null
            and sales.day >= other_unit.since and sales.day < other_unit.until
    left join silver.costs as sku_order
        on
            sku_order.kind = 'sku' and goods.sku = sku_order.target
            and sales.day >= sku_order.since and sales.day < sku_order.until
    left join silver.costs as product_order
        on
            product_order.kind = 'product' and goods.product = product_order.target
            and sales.day >= product_order.since and sales.day < product_order.until
    left join silver.terms as shipped
        on
            sales.source = shipped.source and goods.product = shipped.product
            and sales.day >= shipped.since and sales.day < shipped.until
    where
        control.has_items() and sales.day is not null
        and items.known_from <= control.as_of() and control.as_of() < items.known_until
) as priced
left join silver.daily_rates as rates on priced.currency = rates.currency and priced.day = rates.day
