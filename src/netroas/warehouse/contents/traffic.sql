select day, sum(sessions) as sessions
from silver.traffic
where source = $source and day >= $since
group by day
order by day;
