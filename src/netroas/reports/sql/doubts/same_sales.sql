-- A row per pair of sources that seem to hold the same sales of the period, and per currency.
-- `is_sure` where ids agree; otherwise the sales only pair off by customer, amount and hour.
with captured as (
    select
        source, payment_id, order_source, order_id, customer, day, sold_at, currency, amount,
        source || ' ' || payment_id as sale
    from silver.known_sales
    where gross_revenue > 0 and day between cast(:first_day as date) and cast(:last_day as date)
),

-- Every id that a sale goes by, and the source within which that id is one sale.
names as (
    select payment_id as name, source as owner, source, sale, day, currency, amount from captured
    union all
    select order_id, order_source, source, sale, day, currency, amount from captured
    where order_id != payment_id
    union all
    select aliases.order_alias, order_source, source, sale, day, currency, amount
    from captured
    inner join (
        select distinct source, order_id, order_alias from silver.live_sale_versions
        where order_alias is not null
    ) as aliases using (source, order_id)
),

suspects as (
    -- Two shops can both have an order 1001, but hardly for the same amount on the same day.
    select
        true as is_sure, min(source) as first_source, max(source) as second_source,
        min(sale) as sale, name as example, currency, amount
    from names
    group by name, day, currency, amount
    having min(owner) != max(owner) and min(source) != max(source)

    union all

    -- A linked gateway's payment that names no order of the shop, beside an order just like it.
    select
        true, least(source, order_source), greatest(source, order_source), sale, payment_id,
        currency, amount
    from captured as gateway
    where
        source != order_source
        and (order_source, day, amount) in (select source, day, amount from captured)
        and not exists (
            select 1 from silver.live_sale_versions as known
            where known.source = gateway.order_source and known.order_id = gateway.order_id
        )

    union all

    select false, min(source), max(source), min(sale), min(payment_id), currency, amount
    from captured
    where customer like '%@%'
    group by customer, currency, amount, floor(control.seconds(sold_at) / 3600.0)
    having min(order_source) != max(order_source)
),

paired as (
    select
        first_source, second_source, currency, bool_or(is_sure) as is_sure, max(amount) as amount,
        min(example) as example
    from suspects
    group by first_source, second_source, sale, currency
),

sizes as (select source, count(*) as sales from captured group by source)

select
    first_source, second_source, currency, is_sure, count(*) as shared, sum(amount) as amount,
    min(example) as example
from paired
inner join sizes as one on paired.first_source = one.source
inner join sizes as other on paired.second_source = other.source
group by first_source, second_source, currency, is_sure
-- A few people do buy the same thing in two places at once.
having is_sure or count(*) >= greatest(3, min(least(one.sales, other.sales)) / 20.0)
order by first_source asc, second_source asc, is_sure desc, currency asc;
