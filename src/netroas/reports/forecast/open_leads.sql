-- By place and day of sign-up: the leads that may yet buy, and what the others bought on each day
-- because of it. Beside it stands what a lead of the whole shop has left, once it has had its time.
with sign_ups as materialized (
    select
        row_number() over (order by customer, created_at, source) as lead_id,
        source, customer, day, origin_key, cast($today as date) - day as age
    from silver.known_leads
    where is_counted
),

purchases as (
    select distinct on (sales.ref, sales.payment_id)
        sign_ups.lead_id, sales.day, sales.profit, sales.evidence,
        sales.day - sign_ups.day as waited
    from silver.priced_sales as sales
    inner join sign_ups using (customer)
    where
        sales.gross_revenue > 0 and sales.kind != 'renewal'
        and (customer like '%@%' or sign_ups.source = sales.order_source)
        and sales.day - sign_ups.day between 0 and $window_days
    order by sales.ref asc, sales.payment_id asc, sign_ups.lead_id desc
),

buyers as (
    select lead_id, min(waited) as waited, sum(profit) as margin
    from purchases
    group by lead_id
),

-- The usual time to buy is that within which nine buyers in ten bought.
habit as (
    select
        count(*) >= $least_buyers as is_known,
        case
            when count(*) >= $least_buyers then percentile_disc(0.9) within group (order by waited)
            else $window_days
        end as usual_days
    from buyers
),

worth as (
    select count(*) as seasoned_leads, sum(buyers.margin) as seasoned_margin
    from sign_ups
    left join buyers using (lead_id)
    cross join habit
    where age >= usual_days and is_known
),

prospects as (
    select origin_key, day, cast(null as date) as bought_on, 1 as open_leads, 0 as margin
    from sign_ups
    left join buyers using (lead_id)
    cross join habit
    where waited is null and age <= usual_days
    union all
    select origin_key, sign_ups.day, purchases.day, 0, profit
    from sign_ups
    inner join purchases using (lead_id)
    where evidence = 'lead' and waited > 0
),

places as (
    select
        channel, campaign_key, adset_key, ad_key, day, bought_on,
        sum(open_leads) as open_leads, sum(margin) as margin
    from prospects
    inner join silver.known_attributions using (origin_key)
    group by 1, 2, 3, 4, 5, 6
)

select * from places cross join worth;
