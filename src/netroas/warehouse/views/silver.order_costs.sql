-- A row per captured order that has items, under the payment that leads it, with what they cost.
select
    ref, day, known_from, known_until,
    cast(sum(cost) as numeric(18, 6)) as cost,
    bool_or(has_own_cost) as has_own_cost,
    string_agg(product, chr(31)) filter (where not has_own_cost) as uncosted,
    max(shipping) as shipping,
    bool_or(lacks_rate) as lacks_rate,
    bool_or(has_stale_rate) as has_stale_rate,
    -- For the warning about rates.
    min(currency) filter (where lacks_rate or has_stale_rate) as cost_currency,
    cast(sum(unit_cost * quantity) filter (where lacks_rate or has_stale_rate) as numeric(18, 6))
        as original_cost
from silver.item_costs
where leads_order
group by ref, day, known_from, known_until
