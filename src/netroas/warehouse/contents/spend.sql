select day, currency, sum(spend) as spend, sum(impressions) as impressions, sum(clicks) as clicks
from silver.known_spend
where source = $source and day >= $since
group by day, currency
order by day, currency;
