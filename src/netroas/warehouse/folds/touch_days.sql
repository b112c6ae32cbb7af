drop table if exists touched_days;
create temp table touched_days as
select distinct source, day
from silver.spend_versions
where
    record_id >= $first_record
    and source = coalesce(cast($source as text), source)
    and run_id = coalesce(cast($run as integer), run_id);
analyze touched_days;
