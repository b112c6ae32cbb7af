-- The money of the payments and the spend that a run's file lists, as they now stand.
-- A row per currency, with the first day on which it has no rate.
with sighted as (select id from bronze.sighted where run_id = $run),

sales as (
    select * from silver.known_sales
    where
        source = $source and amount is not null and day is not null
        and (ref, payment_id) in (
            select versions.ref, versions.payment_id
            from silver.sale_versions as versions
            inner join sighted on versions.record_id = sighted.id
        )
),

money as (
    select day, currency, gross_revenue, net_revenue, pending, 0 as fees, 0 as spend from sales
    union all
    select
        day, unnest(array[fee_currency, commission_currency]), 0, 0, 0,
        unnest(array[fee, commission]), 0
    from sales
    union all
    select day, currency, 0, 0, 0, 0, spend
    from silver.known_spend
    where
        source = $source
        and (day, line_key) in (
            select versions.day, versions.line_key
            from silver.spend_versions as versions
            where versions.run_id = $run and versions.line_key is not null
        )
),

rated as (
    select
        money.*,
        case
            when
                money.currency != control.currency() and rates.rate is null
                and (gross_revenue != 0 or pending != 0 or fees != 0 or spend != 0)
                then money.day
        end as unrated_day
    from money
    left join silver.daily_rates as rates using (currency, day)
    where money.currency is not null
)

select
    currency, sum(gross_revenue) as gross_revenue, sum(net_revenue) as net_revenue,
    sum(pending) as pending, sum(fees) as fees, sum(spend) as spend,
    min(unrated_day) as needs_rate_from
from rated
group by currency
order by currency;
