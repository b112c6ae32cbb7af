-- A file that replaced its days does so from where it came, on the days that it now lists.
drop table if exists clearing_runs;
create temp table clearing_runs as
select id from control.runs
where source = $source and file_reading is not null and (overlap = 'replace' or kind = 'file');

insert into reread (record_id, run_id, source, day)
select distinct firsts.first_record, run_id, versions.source, versions.day
from silver.spend_versions as versions
inner join (
    select run_id, min(first_record) as first_record from bronze.sightings group by run_id
) as firsts using (run_id)
where
    versions.replaced_in is null and versions.line_key is not null
    and run_id in (select id from clearing_runs);
