-- A rate is in the currency that the project had when its file was loaded.
update reread set base_currency = stored.base_currency
from (select distinct run_id, base_currency from silver.rate_versions) as stored
where reread.run_id = stored.run_id;
