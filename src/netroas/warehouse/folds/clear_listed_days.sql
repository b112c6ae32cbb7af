insert into silver.spend_versions (record_id, run_id, source, day)
select distinct cast($first_record as bigint), run_id, source, day
from silver.spend_versions
where run_id = $run;
