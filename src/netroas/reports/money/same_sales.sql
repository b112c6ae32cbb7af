-- A row per pair of sources that seem to hold the same sales of the period, and per currency.
-- `is_sure` where ids agree; otherwise the sales only pair off by customer, amount and hour, or,
-- where a source names no customers, by amount and quarter of an hour.
-- It runs only after shared_amount.sql, so every likeness must need equal amounts.
with captured as (
    select
        source, payment_id, order_source, order_id, customer, day, sold_at, currency, amount,
        source || ' ' || payment_id as sale, order_source || ' ' || order_id as order_key
    from silver.known_sales
    where gross_revenue > 0 and day between cast($first_day as date) and cast($last_day as date)
),

sizes as (select source, count(*) as sales, count(customer) as named from captured group by source),

aliases as (
    select distinct source, order_id, order_alias from silver.live_sale_versions
    where order_alias is not null
),

-- Every id that a sale goes by, and the source within which that id is one sale.
names as (
    select payment_id as name, true as is_own, source as owner, source, sale, day, currency, amount
    from captured
    union all
    select order_id, true, order_source, source, sale, day, currency, amount from captured
    where order_id != payment_id
    union all
    select aliases.order_alias, false, order_source, source, sale, day, currency, amount
    from captured
    inner join aliases using (source, order_id)
),

suspects as (
    -- Two shops can both have an order 1001, but hardly for the same amount on the same day.
    select
        'id' as likeness, min(source) as first_source, max(source) as second_source,
        min(sale) as sale, name as example, currency, amount
    from names
    -- A payment reference is no other sale's, whenever it was paid.
    group by
        name, case when name not in (select order_alias from aliases) then day end, currency, amount
    having
        min(owner) != max(owner) and min(source) != max(source)
        and (bool_or(is_own) or min(day) = max(day))

    union all

    -- A linked gateway's payment that names no order of the shop, beside an order just like it.
    select
        'id', least(source, order_source), greatest(source, order_source), sale, payment_id,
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

    select 'person', min(source), max(source), min(sale), min(payment_id), currency, amount
    from captured
    where customer like '%@%'
    group by customer, currency, amount, floor(control.seconds(sold_at) / 3600.0)
    having min(source) != max(source) and min(order_key) != max(order_key)

    union all

    select 'time', min(source), max(source), min(sale), min(payment_id), currency, amount
    from captured
    where exists (select 1 from sizes where sizes.named = 0)
    group by currency, amount, floor(control.seconds(sold_at) / 900.0)
    having
        min(source) != max(source) and min(order_key) != max(order_key)
        and count(customer) < count(*)
        -- Noon stands in for no time at all.
        and cast(min(sold_at) at time zone $zone as time) != '12:00'
),

paired as (
    select
        first_source, second_source, currency, min(likeness) as likeness, max(amount) as amount,
        min(example) as example
    from suspects
    group by first_source, second_source, sale, currency
)

select
    first_source, second_source, currency, likeness = 'id' as is_sure, count(*) as shared,
    sum(amount) as amount, min(example) as example
from paired
inner join sizes as one on paired.first_source = one.source
inner join sizes as other on paired.second_source = other.source
group by first_source, second_source, currency, likeness
-- A few people do buy the same thing in two places at once, and many pay one price at one time.
having
    case likeness
        when 'id' then true
        when 'person' then count(*) >= greatest(3, min(least(one.sales, other.sales)) / 20.0)
        else
            count(*) >= min(least(one.sales, other.sales)) / 2.0
            and count(distinct amount) >= greatest(3, count(*) / 20.0)
    end
order by first_source, second_source, likeness, currency;
