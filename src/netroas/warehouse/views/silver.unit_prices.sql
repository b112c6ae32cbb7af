-- What a unit of each SKU or product costs, from `since` to before `until`. An imported cost holds
-- until the day from which netroas.toml gives one.
select
    kind = 'sku_unit' as is_sku, target, since, until, control.currency() as currency,
    cast(value as numeric(18, 6)) as unit_cost
from control.costs
where control.prices_goods() and kind in ('sku_unit', 'product_unit') and target is not null

union all

select imported.is_sku, imported.target, since, least(until, first_day), currency, unit_cost
from silver.unit_costs as imported
left join (
    select kind = 'sku_unit' as is_sku, target, min(since) as first_day
    from control.costs
    where kind in ('sku_unit', 'product_unit')
    group by 1, 2
) as stated on imported.is_sku = stated.is_sku and imported.target = stated.target
where control.prices_goods() and known_from <= control.as_of() and control.as_of() < known_until
