-- After a run was withdrawn or reinstated: each record of its file belongs to the first standing
-- run whose file held it, as if the others had never happened.
drop table if exists sighted;
create temp table sighted as select id from bronze.sighted where run_id = $run;
analyze sighted;

drop table if exists homes;
create temp table homes as
select sighted.id, min(steps.run_id) as run_id
from (
    select
        run_id,
        first_record,
        control.counting_to(cast(last_record - first_record + 1 as integer)) as step
    from bronze.sightings
    where
        run_id in (select id from control.standing_runs)
        and last_record >= (select min(id) from sighted)
        and first_record <= (select max(id) from sighted)
) as steps
inner join sighted on steps.first_record + steps.step = sighted.id
group by sighted.id;
analyze homes;

-- One that stays with another run tells what it told, and need not be folded again.
drop table if exists shifted;
create temp table shifted as
select id from sighted
except
select id from homes inner join bronze.records using (id, run_id) where run_id != $run;
analyze shifted;

update bronze.records set run_id = homes.run_id, file_row = null
from homes
where records.id = homes.id and records.run_id != homes.run_id;

update silver.sale_versions set run_id = homes.run_id
from homes
where sale_versions.record_id = homes.id and sale_versions.run_id != homes.run_id;

update silver.item_versions set run_id = homes.run_id
from homes
where item_versions.record_id = homes.id and item_versions.run_id != homes.run_id;

update silver.lead_versions set run_id = homes.run_id
from homes
where lead_versions.record_id = homes.id and lead_versions.run_id != homes.run_id;
