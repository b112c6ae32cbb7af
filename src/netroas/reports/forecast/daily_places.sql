-- A row per day and place, down to `depth`: 0 is the channel and 3 the ad. Renewals are left out.
-- Exact sums take ten times as long to fetch, so the days that only tell what is usual have none.
select
    day,
    channel,
    case when $depth >= 1 then campaign_key end as campaign_key,
    case when $depth >= 2 then adset_key end as adset_key,
    case when $depth >= 3 then ad_key end as ad_key,
    -- What a sale says of its origin, short of naming the place.
    case
        when not is_sale or campaign_key is not null then 'ad'
        when evidence = 'rule' and account is null then 'elsewhere'
        when reason != 'no_tracking' then 'link'
        when account is not null then 'ad'
        when affiliate is not null then 'elsewhere'
        else 'nothing'
    end as clue,
    bool_or(case $depth
        when 1 then campaign_id when 2 then adset_id else ad_id
    end is not null) as has_id,
    bool_or(is_sale) as has_sales,
    cast(coalesce(sum(spend), 0) as double precision) as rough_spend,
    cast(coalesce(sum(gross_revenue), 0) as double precision) as rough_revenue,
    cast(coalesce(sum(orders), 0) as bigint) as orders,
    case when day >= $exact_from then coalesce(sum(spend), 0) end as spend,
    case when day >= $exact_from then coalesce(sum(ad_tax), 0) end as ad_tax,
    case when day >= $exact_from then coalesce(sum(gross_revenue), 0) end as gross_revenue,
    case when day >= $exact_from then coalesce(sum(net_revenue), 0) end as net_revenue,
    case when day >= $exact_from then coalesce(sum(taxes), 0) end as taxes,
    case when day >= $exact_from then coalesce(sum(profit), 0) end as profit,
    case when day >= $first_day then coalesce(sum(pending), 0) end as pending,
    case when day >= $first_day then coalesce(sum(profit) filter (where is_sale), 0) end as margin
from silver.summed($since, $last_day, $filters)
where kind is distinct from 'renewal' and leads is null
group by 1, 2, 3, 4, 5, 6;
