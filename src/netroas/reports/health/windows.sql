-- Webhooks cannot tell what they missed, so their days are never complete.
select source, provides, timezone, first_day, last_day, max(read_at) as read_at
from control.known_windows
where run_id not in (select id from control.runs where kind = 'webhook')
group by source, provides, timezone, first_day, last_day;
