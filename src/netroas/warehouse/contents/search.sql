select day, clicks, impressions
from silver.search
where source = $source and day >= $since and query is null and page is null
order by day;
