-- A row per segment, or per customer of the period with three scores, the most valuable first.
with won as (
    select first_ref as won_ref from silver.customer_histories($ever, $last_day, $won_by)
    where cast($has_won_by as boolean) and previous_day is null
),

customers as materialized (
    select
        first_ref,
        cast($last_day as date) - max(day) filter (where is_purchase) as recency_days,
        count(*) filter (where is_purchase) as frequency,
        case
            when not bool_or(net_revenue is null) then cast(round(sum(net_revenue) * 100) as bigint)
        end as cents,
        sum(net_revenue) as net_revenue,
        bool_or(has_stale_rate) as has_stale_rate
    -- Sorted first: unsorted, PostgreSQL builds a hash table that spills to disk.
    from (
        select first_ref, day, is_purchase, net_revenue, has_stale_rate
        from silver.customer_payments($first_day, $last_day, $filters)
        left join won on first_ref = won_ref
        where not cast($has_won_by as boolean) or won_ref is not null
        order by first_ref -- for PostgreSQL
    ) as sorted
    group by first_ref
    having count(*) filter (where is_purchase) > 0
),

-- A score is 1 + floor(5 * the share of customers who are strictly worse). For money that is 1 and
-- a point for each quintile that it beats. Just under each fifth, no rounding can tip the choice.
quintiles as materialized (
    select m[1] as m1, m[2] as m2, m[3] as m3, m[4] as m4, everyone
    from (
        select
            count(*) as everyone,
            percentile_disc(array[0.199999999, 0.399999999, 0.599999999, 0.799999999])
            within group (order by cents) as m
        from customers
    ) as listed
),

-- The other two scores are then worked out once for all the customers who are alike.
alike as (
    select
        case when cast($by as text) = 'customer' then first_ref end as first_ref,
        recency_days,
        frequency,
        case
            when cents > m4 then 5 when cents > m3 then 4
            when cents > m2 then 3 when cents > m1 then 2 when cents is not null then 1
        end as m,
        count(*) as customers,
        max(cents) as cents,
        coalesce(sum(net_revenue), 0) as net_revenue,
        bool_or(has_stale_rate) as has_stale_rate
    from customers
    cross join quintiles
    group by 1, 2, 3, 4
),

-- By those who are no worse: DuckDB 2.0 miscounts a frame that ends at `1 preceding`.
scored as (
    select
        *,
        cast(6 - ceil(5 * sum(customers) over (order by recency_days) / everyone) as integer) as r,
        cast(6 - ceil(5 * sum(customers) over (order by frequency desc) / everyone) as integer) as f
    from alike
    cross join quintiles
),

-- Scores only compare. The lowest r may be days old and the highest years, and where everyone
-- bought twice every f is 1, so the rules look at days and purchases too.
segmented as not materialized (
    select
        *,
        case
            when (r <= 2 and recency_days > 30) or recency_days > 365
                then case when frequency > 1 or m >= 4 then 'at_risk' else 'lost' end
            when frequency > 1 then case when r >= 4 and m >= 4 then 'champions' else 'loyal' end
            when m >= 4 then 'big_spenders'
            when r >= 4 or recency_days <= 7 then 'newcomers'
            else 'cooling'
        end as segment
    from scored
)

select
    segment, customer, customer_source as source, r, f, m, recency_days, frequency, customers,
    segmented.net_revenue, m is null as lacks_rate, has_stale_rate, cents
from segmented
inner join silver.converted_sales on first_ref = ref
where cast($by as text) = 'customer'

union all

select
    segment, null, null, null, null, null, cast(sum(recency_days * customers) as bigint),
    cast(sum(frequency * customers) as bigint), cast(sum(customers) as bigint), sum(net_revenue),
    bool_or(m is null), bool_or(has_stale_rate), null
from segmented
where cast($by as text) = 'segment'
group by segment
order by cents desc nulls last, customer asc, source asc;
