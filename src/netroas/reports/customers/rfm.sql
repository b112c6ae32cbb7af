-- A row per segment, or per customer of the period with three scores, the most valuable first.
with won as (
    select distinct customer as won_customer, coalesce(source, '') as won_source
    from silver.customer_histories($ever, $last_day, $won_by)
    where cast($has_won_by as boolean) and first_day is not null
),

customers as materialized (
    select
        customer,
        source,
        cast($last_day as date) - max(day) filter (where is_purchase) as recency_days,
        count(*) filter (where is_purchase) as frequency,
        case
            when not bool_or(net_revenue is null) then cast(round(sum(net_revenue) * 100) as bigint)
        end as cents,
        sum(net_revenue) as net_revenue,
        bool_or(has_stale_rate) as has_stale_rate
    -- Sorted first: unsorted, PostgreSQL builds a hash table that spills to disk.
    from (
        select scatter, customer, source, day, is_purchase, net_revenue, has_stale_rate
        from silver.customer_payments($first_day, $last_day, $filters)
        left join won on customer = won_customer and coalesce(source, '') = won_source
        where is_selected and (not cast($has_won_by as boolean) or won_customer is not null)
        order by scatter, customer, source -- for PostgreSQL
    ) as sorted
    group by scatter, customer, source
    having count(*) filter (where is_purchase) > 0
),

-- A score is 1 + floor(5 * the share of customers who are strictly worse), which is 1 and a point
-- for each quintile that the value beats. Just under each fifth, no rounding can tip the choice.
quintiles as (
    select
        percentile_disc(array[0.199999999, 0.399999999, 0.599999999, 0.799999999])
        within group (order by -recency_days) as r,
        percentile_disc(array[0.199999999, 0.399999999, 0.599999999, 0.799999999])
        within group (order by frequency) as f,
        percentile_disc(array[0.199999999, 0.399999999, 0.599999999, 0.799999999])
        within group (order by cents) as m
    from customers
),

-- Taken apart once, since PostgreSQL is slow to look into an array for every customer.
cuts as materialized (
    select
        r[1] as r1, r[2] as r2, r[3] as r3, r[4] as r4, f[1] as f1, f[2] as f2, f[3] as f3,
        f[4] as f4, m[1] as m1, m[2] as m2, m[3] as m3, m[4] as m4
    from quintiles
),

scored as (
    select
        customers.*,
        cents is null as lacks_rate,
        case
            when -recency_days > r4 then 5 when -recency_days > r3 then 4
            when -recency_days > r2 then 3 when -recency_days > r1 then 2 else 1
        end as r,
        case
            when frequency > f4 then 5 when frequency > f3 then 4
            when frequency > f2 then 3 when frequency > f1 then 2 else 1
        end as f,
        case
            when cents > m4 then 5 when cents > m3 then 4
            when cents > m2 then 3 when cents > m1 then 2 when cents is not null then 1
        end as m
    from customers
    cross join cuts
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
    segment, customer, source, r, f, m, recency_days, frequency, 1 as customers,
    coalesce(net_revenue, 0) as net_revenue, lacks_rate, has_stale_rate, cents
from segmented
where cast($by as text) = 'customer'

union all

select
    segment, null, null, null, null, null, cast(sum(recency_days) as bigint),
    cast(sum(frequency) as bigint), count(*), coalesce(sum(net_revenue), 0), bool_or(lacks_rate),
    bool_or(has_stale_rate), null
from segmented
where cast($by as text) = 'segment'
group by segment
order by cents desc nulls last, customer asc, source asc;
