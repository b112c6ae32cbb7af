-- The days whose rates a source has brought, to the project's present currency.
select distinct day
from silver.rate_versions
where
    base_currency = control.currency()
    and replaced_in is null
    and run_id in (select id from control.runs where source = $source and kind = 'sync');
