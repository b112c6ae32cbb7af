-- A row per id in `scope`. A payment that is stored under two has a `main_ref` and `main_id`.
drop table if exists counted;
create temp table counted as
select ref, count(*) as versions, cast(null as bigint) as main_ref, cast(null as text) as main_id
from scope
where $is_needed
group by ref;
analyze counted;
