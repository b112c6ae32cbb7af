select *
from silver.spend_versions
where replaced_in is null and run_id not in (select id from control.withdrawn_runs)
