select day, count(*) as leads
from silver.known_leads
where source = $source and day >= $since and is_counted
group by day
order by day;
