-- The day on which each source's webhooks brought their first sale.
select source, min(first_day) as day
from control.known_windows
where run_id in (select id from control.runs where kind = 'webhook')
group by source;
