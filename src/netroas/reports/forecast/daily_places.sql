-- A row per day and place, down to `depth`: 0 is the channel and 3 the ad. Renewals are left out.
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
    coalesce(sum(spend), 0) as spend,
    coalesce(sum(ad_tax), 0) as ad_tax,
    coalesce(sum(orders), 0) as orders,
    coalesce(sum(gross_revenue), 0) as gross_revenue,
    coalesce(sum(net_revenue), 0) as net_revenue,
    coalesce(sum(pending), 0) as pending,
    coalesce(sum(taxes), 0) as taxes,
    coalesce(sum(profit), 0) as profit,
    coalesce(sum(profit) filter (where is_sale), 0) as margin
from silver.summed($first_day, $last_day, $filters)
where kind is distinct from 'renewal' and leads is null
group by 1, 2, 3, 4, 5, 6;
