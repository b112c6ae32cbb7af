-- The currencies that the central bank has given a rate for.
select distinct currency
from silver.rate_versions
where run_id in (select id from control.runs where kind = 'sync');
