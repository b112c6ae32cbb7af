-- A row per currency and kind of money whose rate is missing or old, with the amount at stake.
with foreign_money as (
    select
        day,
        unnest(array['sales', 'fees', 'fees', 'costs', 'costs', 'spend']) as kind,
        unnest(array[
            original_currency, fee_currency, commission_currency, cost_currency, shipping_currency,
            original_currency
        ]) as currency,
        unnest(array[
            original_revenue, original_fee, original_commission, original_cost, original_shipping,
            original_spend
        ]) as amount
    from silver.selected($first_day, $last_day, $filters)
    where lacks_rate or has_stale_rate
)

select
    foreign_money.currency,
    rates.rate is null as is_missing,
    foreign_money.kind,
    sum(foreign_money.amount) as amount,
    min(foreign_money.day) as first_day,
    max(foreign_money.day) as last_day
from foreign_money
left join silver.daily_rates as rates using (currency, day)
where
    foreign_money.amount != 0
    and foreign_money.currency != control.currency()
    and rates.is_stale is not false
group by 1, 2, 3
order by 1, 2, 3;
