-- Times travel as text, which is many times faster than as Python's objects.
select id, run_id, record_key, payload, error, cast(read_at as text)
from bronze.records
where id between $first and $last and source = $source and payload is not null
order by id;
