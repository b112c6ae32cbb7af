-- A row per reason (and value) for which sales have no campaign, with its three largest examples.
with by_value as (
    select
        coalesce(sales.reason, 'no_tracking') as reason,
        trackings.value,
        sum(sales.orders) as orders,
        coalesce(sum(sales.net_revenue), 0) as net_revenue,
        bool_or(sales.lacks_rate or sales.has_stale_rate) as has_rate_problem
    from silver.summed($first_day, $last_day, $filters) as sales
    left join silver.trackings as trackings using (tracking_key)
    where
        sales.is_sale and sales.campaign_key is null and sales.status not in ('pending', 'failed')
        -- A rule has said that no ad brought these.
        and (sales.evidence is distinct from 'rule' or sales.account is not null)
    group by 1, 2
),

ranked as (
    select
        *,
        case when cast($by as text) = 'value' then value end as row_value,
        row_number() over (
            partition by reason order by value is null asc, net_revenue desc, value asc
        ) as place
    from by_value
)

select
    reason,
    row_value as value,
    cast(sum(orders) as bigint) as orders,
    sum(net_revenue) as net_revenue,
    array_agg(value order by place)
    filter (where value is not null and (place <= 3 or row_value is not null)) as examples,
    bool_or(has_rate_problem) as has_rate_problem
from ranked
group by reason, row_value
order by sum(net_revenue) desc, reason asc, row_value asc nulls last;
