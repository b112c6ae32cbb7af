-- A row per payment that counts, with the costs that name its order's goods. An order with no items
-- is one unit of its product.
select
    sales.*,
    case
        when not control.prices_goods() then null
        when has_items then coalesce(latest.cost, earlier.cost)
        when unit.currency = control.currency() then unit.unit_cost + coalesce(own.per_order, 0)
        else cast(coalesce(unit.unit_cost * rates.rate, 0) as numeric(18, 6))
            + coalesce(own.per_order, 0)
    end as goods_cost,
    control.prices_goods() and case
        when has_items then coalesce(latest.has_own_cost, earlier.has_own_cost)
        else coalesce(unit.target, own.target) is not null
    end as has_own_cost,
    case
        when not control.prices_goods() then null
        when has_items then coalesce(latest.shipping, earlier.shipping)
        else shipped.shipping
    end as goods_shipping,
    -- The names of the products that have no cost of their own, parted by chr(31).
    case
        when not (control.prices_goods() and leads_order) then null
        when has_items then coalesce(latest.uncosted, earlier.uncosted)
        when sales.product is not null and coalesce(unit.target, own.target) is null
            then sales.product
    end as bare_products,
    control.prices_goods() and leads_order and case
        when has_items then coalesce(latest.lacks_rate, earlier.lacks_rate)
        else unit.currency != control.currency() and rates.rate is null
    end as lacks_cost_rate,
    control.prices_goods() and leads_order and case
        when has_items then coalesce(latest.has_stale_rate, earlier.has_stale_rate)
        else rates.is_stale
    end as has_stale_cost_rate,
    case
        when has_items then coalesce(latest.cost_currency, earlier.cost_currency) else unit.currency
    end as cost_currency,
    case
        when not leads_order then null
        when has_items then coalesce(latest.original_cost, earlier.original_cost)
        else unit.unit_cost
    end as original_cost
from silver.converted_sales as sales
-- Summing items takes longer than all the rest of a report, so only `--as-of` does it here.
left join (
    select * from silver.latest_order_costs
    where control.has_items() and control.prices_goods() and control.as_of() = 2147483646
) as latest on sales.ref = latest.ref and sales.day = latest.day
left join (
    select * from silver.order_costs
    where control.has_items() and control.prices_goods() and control.as_of() < 2147483646
) as earlier
    on
        sales.ref = earlier.ref and sales.day = earlier.day
        and sales.known_until = earlier.known_until
left join silver.unit_prices as unit
    on
        not unit.is_sku and sales.product = unit.target
        and sales.day >= unit.since and sales.day < unit.until
left join silver.daily_rates as rates on unit.currency = rates.currency and sales.day = rates.day
left join (select *, cast(value as numeric(18, 6)) as per_order from silver.costs) as own
    on
        own.kind = 'product' and sales.product = own.target
        and sales.day >= own.since and sales.day < own.until
left join silver.terms as shipped
    on
        sales.source = shipped.source and sales.product = shipped.product
        and sales.day >= shipped.since and sales.day < shipped.until
