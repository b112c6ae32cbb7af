-- A run's windows hold for as long as it stands.
update control.windows set known_until = $commit
where run_id = $run and known_until = 2147483647;

insert into control.windows
(source, run_id, provides, first_day, last_day, timezone, read_at, known_from)
select distinct source, run_id, provides, first_day, last_day, timezone, read_at, $commit
from control.windows
where run_id = $run and run_id in (select id from control.standing_runs);
