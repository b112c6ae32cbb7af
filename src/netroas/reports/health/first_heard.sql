-- The day on which a source's webhooks brought their first sale.
select min(first_day) as day
from control.known_windows
where source = $source and run_id in (select id from control.runs where kind = 'webhook');
