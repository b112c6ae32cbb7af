-- What the customer reports start from: each known person's captured payments through :last_day.
-- They read a whole history, so they pay for a join only when a filter or a rate needs it. That is
-- why these two say `distinct`: PostgreSQL drops an unused join if it cannot repeat a row.
with filtered as (
    select distinct ref from sales
    where cast(:is_filtered as boolean)
),

-- silver.daily_rates, as parameters: the view's window function would keep PostgreSQL to one core.
rates as not materialized (
    select distinct on (currency, day) *
    from (
        select
            unnest(cast(:rate_currencies as text[])) as currency,
            unnest(cast(:rate_days as date[])) as day,
            cast(unnest(cast(:rate_values as text[])) as numeric(20, 10)) as rate,
            unnest(cast(:rate_are_stale as boolean[])) as is_stale
    ) as listed
),

payments as not materialized (
    select
        control.scatter(known.customer) as scatter,
        known.customer,
        -- An e-mail address holds across sources, and any other identifier within its own.
        case when known.customer not like '%@%' then known.order_source end as source,
        known.day,
        known.sold_at,
        known.order_id,
        known.tracking_key,
        known.is_purchase,
        known.day >= cast(:first_day as date)
        and (not cast(:is_filtered as boolean) or filtered.ref is not null) as is_selected,
        -- Null where the rate is missing.
        case
            when known.currency = cast(:currency as text) then known.kept
            when known.kept = 0 then 0
            when cast(:has_rates as boolean) then known.kept * rates.rate
        end as net_revenue,
        cast(:has_rates as boolean) and rates.is_stale as has_stale_rate
    from (
        select *, gross_revenue - refunds - chargebacks as kept from silver.known_sales
    ) as known
    left join rates using (currency, day)
    left join filtered using (ref)
    where
        known.day <= cast(:last_day as date)
        and known.customer is not null
        and (known.is_purchase or known.kept != 0)
),

-- The same, beside the customer's first purchase ever. It is that purchase which the period and
-- the filters must select, or else first_day is null.
histories as (
    select
        customer,
        source,
        day,
        is_purchase,
        net_revenue,
        has_stale_rate,
        first_value(case when is_purchase and is_selected then day end) over history as first_day,
        first_value(tracking_key) over history as first_tracking_key,
        first_value(day) over history as first_day_ever,
        -- For a purchase, the day of the one before. Null for the first purchase alone.
        lag(day) over history as previous_day
    from payments
    window history as (
        partition by scatter, customer, source
        order by is_purchase desc, sold_at asc, order_id asc, tracking_key asc nulls last
        rows unbounded preceding
    )
)

select 1 from histories;
