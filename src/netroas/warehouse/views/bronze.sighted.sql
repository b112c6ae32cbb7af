-- A row per record that a run's file holds, whichever run stored it. Filter it by `run_id`.
select run_id, first_record + step as id
from (
    select
        run_id,
        first_record,
        control.counting_to(cast(last_record - first_record + 1 as integer)) as step
    from bronze.sightings
) as steps
