-- A row per reason and value for which sales have no campaign, the largest first.
select
    coalesce(sales.reason, 'no_tracking') as reason,
    trackings.value,
    cast(sum(sales.orders) as bigint) as orders,
    coalesce(sum(sales.net_revenue), 0) as net_revenue,
    bool_or(sales.lacks_rate or sales.has_stale_rate) as has_rate_problem
from silver.summed_sold($first_day, $last_day, $filters) as sales
left join silver.trackings as trackings using (tracking_key)
where
    sales.is_sale and sales.campaign_key is null and sales.status not in ('pending', 'failed')
    -- A rule has said that no ad brought these.
    and (sales.evidence is distinct from 'rule' or sales.account is not null)
group by 1, 2
order by 4 desc, 1 asc, 2 asc nulls last;
